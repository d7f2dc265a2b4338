"""Calls the module that pooling.cpp builds, which must be on PYTHONPATH."""

import numpy as np
import pooling


class Result:
    """NumPy asks an object for its capsule. PyTorch takes the capsule too."""

    def __init__(self, capsule: object) -> None:
        self.capsule = capsule

    def __dlpack__(self, **_options: object) -> object:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0


if __name__ == "__main__":
    frames = np.arange(12, dtype=np.float32).reshape(2, 2, 3)
    print(np.from_dlpack(Result(pooling.mean_colour(frames, np.array([2, 1])))))
