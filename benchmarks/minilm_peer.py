"""MiniLM in PyTorch, for minilm.cpp. It answers each line of standard input with a line.

`embed 1 2 3 ;4 5 ;` pads those token ids into one batch, and prints its embeddings.
`time` embeds that batch again, and prints the seconds that it took.
"""

import sys
import time

import torch
import transformers


def embed(model: torch.nn.Module, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    states = model(input_ids=ids, attention_mask=mask).last_hidden_state
    pooled = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
    return torch.nn.functional.normalize(pooled)


def main() -> None:
    torch.set_num_threads(int(sys.argv[2]))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = transformers.BertModel.from_pretrained(sys.argv[1], add_pooling_layer=False, attn_implementation="sdpa")
    model.eval()
    with torch.inference_mode():
        for request in sys.stdin:
            command, _, rest = request.strip().partition(" ")
            if command == "embed":
                lines = [torch.tensor([int(word) for word in line.split()]) for line in rest.split(";") if line]
                ids = torch.nn.utils.rnn.pad_sequence(lines, batch_first=True)
                mask = (ids != 0).long()
                print(*embed(model, ids, mask).flatten().tolist(), flush=True)
            else:
                start = time.perf_counter()
                embed(model, ids, mask)
                print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
