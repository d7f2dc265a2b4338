// Made by quantized_hashes.py: a format, the hash of its values, and that of the quantised weights.
{Format::q8_0, 0x4619B9CFU, 0x21173A12U},
{Format::q4_0, 0x02829DDDU, 0x3583A81CU},
{Format::q5_0, 0x29F458CDU, 0},
{Format::q5_1, 0x3155AACFU, 0},
{Format::q4_k, 0x44C66959U, 0},
{Format::q5_k, 0xB3600EBBU, 0},
{Format::q6_k, 0x3B6E7083U, 0},
