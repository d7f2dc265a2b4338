"""Shares arrays of NumPy and PyTorch with the module of examples/embedding/pooling.cpp."""

import gc
import importlib.util
import unittest
import weakref

import numpy as np
import pooling
from call_pooling import Result

FRAMES = np.arange(24, dtype=np.float32).reshape(2, 4, 3)
MEANS = [[4.5, 5.5, 6.5], [12, 13, 14]]


class NumPy(unittest.TestCase):
    def test_gets_the_result(self):
        means = np.from_dlpack(Result(pooling.mean_colour(FRAMES, np.array([4, 1]))))
        self.assertEqual((means.tolist(), means.dtype), (MEANS, np.float32))

    def test_shares_memory_with_any_strides(self):
        for frames in [FRAMES.copy(), np.asfortranarray(FRAMES), FRAMES.copy()[::-1, 1::2], FRAMES[:0].copy()]:
            turned = np.from_dlpack(Result(pooling.time_major(frames)))
            frames += 1
            np.testing.assert_array_equal(turned, frames.transpose(1, 0, 2))

    def test_keeps_the_owner_alive_and_no_longer(self):
        for hold in [lambda capsule: capsule, lambda capsule: np.from_dlpack(Result(capsule))]:
            frames = FRAMES.copy()
            owner = weakref.ref(frames)
            held = hold(pooling.time_major(frames))
            del frames
            self.assertIsNotNone(owner())
            del held
            self.assertIsNone(owner())

    def test_a_wrong_array_is_refused_and_let_go(self):
        for make, cause in [
            (lambda: np.zeros((2, 4, 4), np.float32), "Rgb"),
            (lambda: np.zeros((2, 3), np.float32), "the rank is 2, not 3"),
            (lambda: np.zeros((2, 4, 3)), "the elements are float64, not float32"),
            (lambda: np.zeros((3, 4, 3), np.float32), "Batch"),
        ]:
            frames = make()
            owner = weakref.ref(frames)
            self.assertRaisesRegex(ValueError, cause, pooling.mean_colour, frames, np.array([4, 1]))
            del frames
            gc.collect()
            self.assertIsNone(owner())
        self.assertRaises(AttributeError, pooling.time_major, [1, 2])

    def test_takes_read_only_arrays_and_keeps_them_so(self):
        frames = np.frombuffer(FRAMES.tobytes(), np.float32).reshape(FRAMES.shape)
        lengths = np.frombuffer(np.array([4, 1]).tobytes(), np.int64)
        self.assertEqual(np.from_dlpack(Result(pooling.mean_colour(frames, lengths))).tolist(), MEANS)
        for hold in [lambda capsule: capsule, lambda capsule: np.from_dlpack(Result(capsule))]:
            repeated = np.broadcast_to(FRAMES[0], FRAMES.shape)
            owner = weakref.ref(repeated)
            held = hold(pooling.time_major(repeated))
            del repeated
            self.assertIsNotNone(owner())
            del held
            self.assertIsNone(owner())
        capsule = pooling.time_major(frames)
        self.assertIn('"dltensor_versioned"', repr(capsule))
        turned = np.from_dlpack(Result(capsule))
        self.assertEqual((np.shares_memory(turned, frames), turned.flags.writeable), (True, False))
        np.testing.assert_array_equal(turned, FRAMES.transpose(1, 0, 2))

    def test_takes_producers_from_before_dlpack_1(self):
        class Refuses:
            def __dlpack__(self, stream=None):
                return FRAMES.__dlpack__()

        for producer in [Refuses(), Result(FRAMES.__dlpack__())]:
            self.assertEqual(np.from_dlpack(Result(pooling.mean_colour(producer, np.array([4, 1])))).tolist(), MEANS)
        self.assertRaisesRegex(ValueError, "no unused capsule", pooling.time_major, producer)

    def test_passes_on_a_producers_other_errors(self):
        class Busy:
            def __dlpack__(self, **options):
                raise BufferError(options)

        self.assertRaisesRegex(BufferError, r"'max_version': \(1, 0\)", pooling.time_major, Busy())


@unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
class PyTorch(unittest.TestCase):
    def test_shares_memory_in_both_directions(self):
        import torch

        frames = torch.tensor(FRAMES)
        self.assertEqual(torch.from_dlpack(pooling.mean_colour(frames, torch.tensor([4, 1]))).tolist(), MEANS)
        turned = torch.from_dlpack(pooling.time_major(frames[:, 1::2]))
        turned[1, 0, 2] = -1
        self.assertEqual((frames[0, 3, 2].item(), turned.stride()), (-1, (6, 12, 1)))
        del frames
        self.assertEqual(turned[0, 1].tolist(), [15, 16, 17])
        repeated = torch.ones(3).expand(2, 4, 3)
        self.assertEqual(torch.from_dlpack(pooling.mean_colour(repeated, torch.tensor([4, 1]))).sum(), 6)
        self.assertRaisesRegex(ValueError, "bfloat16, not float32", pooling.time_major, repeated.bfloat16())


if __name__ == "__main__":
    unittest.main(verbosity=2)
