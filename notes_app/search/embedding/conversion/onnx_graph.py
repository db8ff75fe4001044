"""Writes a model's ONNX graph: exported, fused and quantised."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from notes_app.core.onnx_runtime import load_optimizer, load_quantization
from notes_app.search.embedding.conversion.probes import DOCUMENTS
from notes_app.search.embedding.manifest import GRAPH, TOKENIZER
from notes_app.search.embedding.token_matching import describe_table

# The first version of ONNX with layer normalisation as one operator.
OPSET = 17


def write_each_form(model: Any, folder: Path) -> Iterator[str]:
    """Writes the graph in one form after another, fastest first, and yields the name of each."""
    exported = folder / "float.onnx"
    _export(model, exported)
    (folder / TOKENIZER).write_text(model.tokenizer.backend_tokenizer.to_str(), "utf-8")
    source = _fused_if_possible(model, exported)

    _quantise(source, folder / GRAPH, spared=[])
    yield "int8"

    _quantise(source, folder / GRAPH, spared=_narrowing_layers(source))
    yield "mixed"

    exported.replace(folder / GRAPH)
    yield "float"


def describe_token_table(model: Any, graph: Path) -> None:
    """The table is known by its shape. If that is not enough, the model goes without near words."""
    import onnx

    shape = list(model[0].auto_model.get_input_embeddings().weight.shape)
    tables = [weights for weights in onnx.load(str(graph)).graph.initializer if list(weights.dims) == shape]
    if len(tables) == 1:
        describe_table(graph, onnx.numpy_helper.to_array(tables[0]))


def _export(model: Any, target: Path) -> None:
    import torch

    class WithPooling(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: Any, mask: Any) -> Any:
            return self.model({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]

    # Two texts of different lengths, so that the trace goes through the handling of padding.
    sample = model.tokenizer(DOCUMENTS[:2], padding=True, return_tensors="pt")
    axes = {0: "batch", 1: "tokens"}
    torch.onnx.export(
        WithPooling().eval(),
        (sample["input_ids"], sample["attention_mask"]),
        str(target),
        input_names=["ids", "mask"],
        output_names=["vector"],
        dynamic_axes={"ids": axes, "mask": axes, "vector": {0: "batch"}},
        opset_version=OPSET,
        dynamo=False,
    )


def _fused_if_possible(model: Any, exported: Path) -> Path:
    """ONNX Runtime has single fast operators for the layers of a BERT."""
    config = model[0].auto_model.config
    if config.model_type != "bert":
        return exported
    target = exported.with_name("fused.onnx")
    optimizer = load_optimizer()
    fused = optimizer.optimize_model(str(exported), "bert", config.num_attention_heads, config.hidden_size, opt_level=0)
    fused.save_model_to_file(str(target))
    return target


def _narrowing_layers(source: Path) -> list[str]:
    """The layers that narrow again see the outlying activations which int8 cannot hold."""
    import onnx

    graph = onnx.load(str(source)).graph
    shapes = {weights.name: weights.dims for weights in graph.initializer}
    names = []
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in shapes:
            continue
        shape = shapes[node.input[1]]
        inputs = shape[0]
        outputs = shape[-1]
        if inputs > outputs:
            names.append(node.name)
    return names


def _quantise(source: Path, target: Path, spared: list[str]) -> None:
    import onnx

    quantization = load_quantization()
    quantization.quantize_dynamic(
        source,
        target,
        per_channel=True,
        reduce_range=True,
        weight_type=quantization.QuantType.QInt8,
        nodes_to_exclude=spared,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
