"""ResNet-50 in PyTorch, with its channels last, and exported from there to ONNX Runtime."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
import transformers


def export(model: torch.nn.Module, pixels: torch.Tensor, path: Path) -> None:
    part = path.with_suffix(".part")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            model, (pixels[:1],), str(part), input_names=["pixels"], dynamic_axes={"pixels": {0: "batch"}}, dynamo=False
        )
    part.rename(path)


def sides(folder: str, batch: str) -> Iterator[tuple[str, Callable[[], torch.Tensor]]]:
    import onnxruntime

    # resnet.cpp makes the same pattern.
    pixels = (torch.arange(int(batch) * 3 * 224 * 224) ** 2 // 4099 % 256 / 64 - 2).reshape(-1, 3, 224, 224)
    model: torch.nn.Module = transformers.ResNetForImageClassification.from_pretrained(folder, return_dict=False).eval()
    exported = Path(folder) / "model.onnx"
    if not exported.exists():
        export(model, pixels, exported)
    channels_last = pixels.contiguous(memory_format=torch.channels_last)
    for weight in model.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=torch.channels_last)
    yield "PyTorch", lambda: model(channels_last)[0]

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = torch.get_num_threads()
    # Its threads would go on spinning in the others' turns.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(exported, options)
    yield "ONNX Runtime", lambda: torch.from_numpy(session.run(None, {"pixels": pixels.numpy()})[0])
