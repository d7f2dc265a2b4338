"""MiniLM in PyTorch and ONNX Runtime: as one padded batch, and sorted by length into smaller ones."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
import transformers

Encoder = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def pooled(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.normalize((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))


def embed(model: torch.nn.Module, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return pooled(model(input_ids=ids, attention_mask=mask).last_hidden_state, mask)


def onnx_encoders(folder: Path) -> Iterator[Encoder]:
    """The published export, and the same with the fused attention of ONNX Runtime's own optimiser."""
    import huggingface_hub
    import onnxruntime
    from onnxruntime.transformers.optimizer import optimize_model

    exported = huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", local_dir=folder)
    fused = folder / "onnx/fused.onnx"
    if not fused.exists():
        optimize_model(exported, "bert", num_heads=12, hidden_size=384).save_model_to_file(str(fused))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Its threads would go on spinning in the others' turns.
    options.add_session_config_entry("session.force_spinning_stop", "1")

    def encode(session: onnxruntime.InferenceSession, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        given = {"input_ids": ids.numpy(), "attention_mask": mask.numpy(), "token_type_ids": 0 * ids.numpy()}
        states = session.run(None, {put.name: given[put.name].astype(put.type[7:-1]) for put in session.get_inputs()})
        return pooled(torch.from_numpy(states[0]), mask)

    for path in [exported, fused]:
        yield partial(encode, onnxruntime.InferenceSession(path, options))


def in_batches(encode: Encoder, lines: list[torch.Tensor], size: int) -> Callable[[], torch.Tensor]:
    """The sorting and the padding are not timed."""
    order = sorted(range(len(lines)), key=lambda i: len(lines[i]))
    groups = [[lines[i] for i in order[start : start + size]] for start in range(0, len(lines), size)]
    batches = [torch.nn.utils.rnn.pad_sequence(group, batch_first=True) for group in groups]
    inputs = [(ids, (ids != 0).long()) for ids in batches]
    back = torch.tensor(order).argsort()
    return lambda: torch.cat([encode(ids, mask) for ids, mask in inputs])[back]


def sides(folder: str, *texts: str) -> Iterator[tuple[str, Callable[[], torch.Tensor]]]:
    lines = [torch.tensor([int(word) for word in text.split()]) for text in texts]
    model = transformers.BertModel.from_pretrained(folder, add_pooling_layer=False, attn_implementation="sdpa").eval()
    encoders: list[tuple[str, Encoder]] = [("PyTorch", partial(embed, model))]
    encoders += [("ONNX Runtime", way) for way in onnx_encoders(Path(folder))]
    for name, encode in encoders:
        yield name, in_batches(encode, lines, len(lines))
        yield from ((f"{name} sorted", in_batches(encode, lines, size)) for size in [1, 4] if size < len(lines))
