"""Writes a model's ONNX graph, and holds the texts on which the result is compared with the original.

The graphs of BERT and ModernBERT, which the app's own models are, are built here operator by operator, because that
makes them faster and smaller. Any other model is exported by PyTorch and then quantised.
"""

import shutil
from collections.abc import Callable, Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from notes_app.core.onnx_runtime import load_quantization
from notes_app.indexing.embedding.encoder import TINY_LENGTH, Encoder, describe_table_in_graph, write_packed_table
from notes_app.indexing.embedding.manifest import GRAPH, MAX_TOKENS, TOKEN_TABLE, TOKEN_VECTORS, WEIGHTS

# The probe texts vary in length and script. Changing them changes `Manifest.unrelated`, and so every relevance.
DOCUMENTS = [
    "Tea",
    "The plumber comes on Tuesday to look at the radiator in the hall.",
    "Use `git rebase --onto` to move a branch; see https://example.org/docs for 3 examples.",
    "Wie lange muss der Teig im Kühlschrank ruhen?",
    "Поезд отправляется с третьей платформы в восемь утра.",
    "来週の会議は木曜日に変更になりました。",
    "Glaciers carve valleys as they advance, and leave ridges of gravel where they stop. " * 6,
]
UNRELATED_QUESTIONS = [
    "who won the cup final",
    "how are income taxes calculated",
    "names for a kitten",
    "violin lessons",
]

# The first version of ONNX with layer normalisation as one operator, and the file format that came with it.
OPSET = 17
_FILE_FORMAT = 8
_RUNTIME_DOMAIN = "com.microsoft"
# Weights have seven bits, since on processors without VNNI the sums of eight-bit products overflow.
_LARGEST_WEIGHT = 64

# The name by which later operators refer to the result of an earlier one.
Value = str
# An optional input that is left out.
NOTHING: Value = ""
Operand = Value | NDArray[Any]

# This is added to the attention score of a token outside the sliding window, so that it gets no attention.
_OUT_OF_REACH = -1e4
_TOKEN_AXIS = 1

# Applies a feed-forward down-projection. Those layers see outlying activations, which plain int8 cannot hold.
Narrowing = Callable[["GraphWriter", Value, Any], Value]


def write_built_forms(model: Any, folder: Path) -> Generator[str, None, None]:
    """Writes the graph in one form after another, fastest first, and yields the name of each. Most models get none."""
    network = model[0].auto_model
    architecture = {"bert": _bert, "modernbert": _modern_bert}.get(network.config.model_type)
    pooling = _plain_pooling(model)
    if architecture is None or pooling is None:
        return
    write_packed_table(folder, _numbers_of(network.get_input_embeddings().weight))
    for form, narrow in (("int8", GraphWriter.linear), ("mixed", GraphWriter.linear_token_by_token)):
        graph = GraphWriter()
        tokens = architecture(graph, network, narrow, pooling == "cls")
        vector = graph.apply("ReduceMean", tokens, axes=[_TOKEN_AXIS], keepdims=0)
        graph.save(vector, network.config.hidden_size, folder)
        yield form


def write_exported_forms(model: Any, folder: Path) -> Generator[str, None, None]:
    """Writes the graph in one form after another, fastest first, and yields the name of each."""
    with TemporaryDirectory(dir=folder) as scratch:
        exported = Path(scratch, "float.onnx")
        _export(model, exported)
        for form, spared in (("int8", []), ("mixed", _narrowing_layers(exported))):
            _quantise(exported, folder / GRAPH, spared)
            _describe_token_table(model, folder)
            yield form
        exported.replace(folder / GRAPH)
    _describe_token_table(model, folder)
    yield "float"


class Probes:
    """One encoder's vectors for DOCUMENTS and UNRELATED_QUESTIONS."""

    def __init__(self, encoder: Encoder) -> None:
        self.documents = np.stack([encoder.document(text) for text in DOCUMENTS])
        self.questions = np.stack([encoder.query(text) for text in UNRELATED_QUESTIONS])

    def unrelated_cosine(self) -> float:
        # The first document is a single word, which is not like a passage.
        return float((self.questions @ self.documents[1:].T).mean())

    def cosines_with(self, other: "Probes") -> list[np.float32]:
        """For each text, how close the two encoders' vectors are."""
        ours = [*self.documents, *self.questions]
        theirs = [*other.documents, *other.questions]
        return [our @ their for our, their in zip(ours, theirs, strict=True)]


class GraphWriter:
    """Builds a graph that turns the token vectors of one text into its vector. One text needs no padding."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def constant(self, numbers: NDArray[Any]) -> Value:
        name = f"constant {len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(numbers, name))
        return name

    def apply(self, operator: str, *operands: Operand, **attributes: Any) -> Value:
        inputs = [operand if isinstance(operand, str) else self.constant(operand) for operand in operands]
        # One of ONNX Runtime's optimisers crashes on a last input that is empty.
        while inputs[-1] == NOTHING:
            inputs.pop()
        result = f"{operator} {len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [result], **attributes))
        return result

    def fused(self, operator: str, *operands: Operand, **attributes: Any) -> Value:
        """Applies one of ONNX Runtime's own operators."""
        return self.apply(operator, *operands, domain=_RUNTIME_DOMAIN, **attributes)

    def normalised(self, tokens: Value, layer: Any) -> Value:
        bias = NOTHING if layer.bias is None else _numbers_of(layer.bias)
        return self.apply("LayerNormalization", tokens, _numbers_of(layer.weight), bias, epsilon=layer.eps)

    def linear(self, tokens: Value, layer: Any) -> Value:
        return self.linear_parts(tokens, layer, parts=1)[0]

    def linear_parts(self, tokens: Value, layer: Any, parts: int) -> list[Value]:
        """Applies a layer whose result the model splits. Splitting the weights instead saves copying the result."""
        weights = np.split(_numbers_of(layer.weight), parts)
        if layer.bias is None:
            return [self._multiplied(tokens, part, NOTHING) for part in weights]
        biases = np.split(_numbers_of(layer.bias), parts)
        return [self._multiplied(tokens, part, bias) for part, bias in zip(weights, biases, strict=True)]

    def linear_token_by_token(self, tokens: Value, layer: Any) -> Value:
        """Eight bits have one scale for a whole text, so a token with huge numbers leaves the others none.

        Here each token is first brought to the same size, and gets its own back afterwards.
        """
        largest = self.apply("ReduceMax", self.apply("Abs", tokens), axes=[-1])
        sizes = self.apply("Add", largest, np.array(TINY_LENGTH, np.float32))
        levelled = self.apply("Div", tokens, sizes)
        result = self.apply("Mul", self._multiplied(levelled, _numbers_of(layer.weight), NOTHING), sizes)
        return result if layer.bias is None else self.apply("Add", result, _numbers_of(layer.bias))

    def _multiplied(self, tokens: Value, weights: NDArray[np.float32], bias: Operand) -> Value:
        """`weights` has a row for each number of the result, and each row gets a scale of its own."""
        scales = np.maximum(np.abs(weights).max(axis=1), TINY_LENGTH) / _LARGEST_WEIGHT
        whole_numbers = np.round(weights / scales[:, None]).astype(np.int8)
        return self.fused("DynamicQuantizeMatMul", tokens, whole_numbers.T, scales, NOTHING, bias)

    def save(self, vector: Value, width: int, folder: Path) -> None:
        helper = onnx.helper
        taken = helper.make_tensor_value_info(TOKEN_VECTORS, onnx.TensorProto.FLOAT, [1, "tokens", width])
        given = helper.make_tensor_value_info(vector, onnx.TensorProto.FLOAT, [1, width])
        graph = helper.make_graph(self._nodes, "encoder", [taken], [given], self._constants)
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_FILE_FORMAT)
        # ONNX would add to the weights of an earlier form.
        (folder / WEIGHTS).unlink(missing_ok=True)
        # In a file of their own, the weights are not held twice while they load.
        onnx.save(model, str(folder / GRAPH), save_as_external_data=True, location=WEIGHTS)
        # ONNX leaves that file to its owner alone, and a bundle is for all users.
        shutil.copymode(folder / GRAPH, folder / WEIGHTS)


def _integers(*numbers: int) -> NDArray[np.int64]:
    return np.array(numbers, np.int64)


def _numbers_of(parameter: Any) -> NDArray[np.float32]:
    numbers: NDArray[np.float32] = parameter.detach().numpy()
    return numbers


def _plain_pooling(model: Any) -> str | None:
    """Returns "mean" or "cls", or None if the model pools in another way or has further steps."""
    steps = [type(step).__name__ for step in model]
    if steps not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return None
    mode: str = model[1].pooling_mode
    return mode if mode in ("mean", "cls") else None


def _bert(graph: GraphWriter, network: Any, narrow: Narrowing, only_first: bool) -> Value:
    config = network.config
    start = network.embeddings
    # Every token is of the first type.
    places = _numbers_of(start.position_embeddings.weight + start.token_type_embeddings.weight[0])[:MAX_TOKENS]
    places_in_text = graph.apply("Slice", places, _integers(0), _length(graph), _integers(0))
    tokens = graph.normalised(graph.apply("Add", TOKEN_VECTORS, places_in_text), start.LayerNorm)

    for layer in network.encoder.layer:
        heads = layer.attention.self
        parts = [graph.linear(tokens, part) for part in (heads.query, heads.key, heads.value)]
        attended = graph.fused("MultiHeadAttention", *parts, num_heads=config.num_attention_heads)
        if only_first and layer is network.encoder.layer[-1]:
            tokens, attended = _first(graph, tokens), _first(graph, attended)
        tokens = graph.apply("Add", tokens, graph.linear(attended, layer.attention.output.dense))
        tokens = graph.normalised(tokens, layer.attention.output.LayerNorm)

        widened = _activated(graph, graph.linear(tokens, layer.intermediate.dense), config.hidden_act)
        tokens = graph.apply("Add", tokens, narrow(graph, widened, layer.output.dense))
        tokens = graph.normalised(tokens, layer.output.LayerNorm)
    return tokens


def _modern_bert(graph: GraphWriter, network: Any, narrow: Narrowing, only_first: bool) -> Value:
    config = network.config
    nearby_only = _nearby_only(graph, reach=config.local_attention // 2)
    rotations = {kind: _rotations(graph, config, kind) for kind in set(config.layer_types)}
    tokens = graph.normalised(TOKEN_VECTORS, network.embeddings.norm)

    for layer, kind in zip(network.layers, config.layer_types, strict=True):
        # The first layer has no normalisation of its own.
        seen = tokens if layer is network.layers[0] else graph.normalised(tokens, layer.attn_norm)
        query, key, value = graph.linear_parts(seen, layer.attn.Wqkv, parts=3)
        query = graph.fused("RotaryEmbedding", query, _integers(0), *rotations[kind])
        key = graph.fused("RotaryEmbedding", key, _integers(0), *rotations[kind])
        limit = nearby_only if kind == "sliding_attention" else NOTHING
        attended = graph.fused(
            "MultiHeadAttention", query, key, value, NOTHING, NOTHING, limit, num_heads=config.num_attention_heads
        )
        if only_first and layer is network.layers[-1]:
            tokens, attended = _first(graph, tokens), _first(graph, attended)
        tokens = graph.apply("Add", tokens, graph.linear(attended, layer.attn.Wo))

        opened, gate = graph.linear_parts(graph.normalised(tokens, layer.mlp_norm), layer.mlp.Wi, parts=2)
        widened = graph.apply("Mul", _activated(graph, opened, config.hidden_activation), gate)
        tokens = graph.apply("Add", tokens, narrow(graph, widened, layer.mlp.Wo))
    return graph.normalised(tokens, network.final_norm)


def _length(graph: GraphWriter) -> Value:
    return graph.apply("Shape", TOKEN_VECTORS, start=_TOKEN_AXIS, end=_TOKEN_AXIS + 1)


def _first(graph: GraphWriter, tokens: Value) -> Value:
    """After the last attention no token bears on another, so those that the pooling ignores can go."""
    return graph.apply("Slice", tokens, _integers(0), _integers(1), _integers(_TOKEN_AXIS))


def _activated(graph: GraphWriter, tokens: Value, function: str) -> Value:
    match function:
        case "gelu":
            return graph.fused("Gelu", tokens)
        case "silu":
            return graph.fused("QuickGelu", tokens, alpha=1.0)
    raise NotImplementedError(function)


def _nearby_only(graph: GraphWriter, reach: int) -> Value:
    """Returns the attention mask that lets each token see only the tokens within reach."""
    places = graph.apply("Slice", np.arange(MAX_TOKENS), _integers(0), _length(graph))
    down = graph.apply("Reshape", places, _integers(1, 1, -1, 1))
    distances = graph.apply("Abs", graph.apply("Sub", down, places))
    is_too_far = graph.apply("Greater", distances, _integers(reach))
    return graph.apply("Where", is_too_far, np.array(_OUT_OF_REACH, np.float32), np.array(0, np.float32))


def _rotations(graph: GraphWriter, config: Any, kind: str) -> tuple[Value, Value]:
    """Returns the cosines and sines of the rotary position embedding."""
    head_width = config.hidden_size // config.num_attention_heads
    frequencies = config.rope_parameters[kind]["rope_theta"] ** -(np.arange(0, head_width, 2) / head_width)
    angles = np.outer(np.arange(MAX_TOKENS), frequencies)
    return graph.constant(np.cos(angles).astype(np.float32)), graph.constant(np.sin(angles).astype(np.float32))


def _describe_token_table(model: Any, folder: Path) -> None:
    """Finds the token table in the graph by its shape. If that is ambiguous, the model goes without near words."""
    (folder / TOKEN_TABLE).unlink(missing_ok=True)
    shape = list(model[0].auto_model.get_input_embeddings().weight.shape)
    tables = [weights for weights in onnx.load(str(folder / GRAPH)).graph.initializer if list(weights.dims) == shape]
    if len(tables) == 1:
        describe_table_in_graph(folder, onnx.numpy_helper.to_array(tables[0]))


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


def _narrowing_layers(source: Path) -> list[str]:
    """Names the down-projections, whose outlying activations int8 cannot hold."""
    graph = onnx.load(str(source)).graph
    narrowing = {weights.name for weights in graph.initializer if weights.dims and weights.dims[0] > weights.dims[-1]}
    return [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] in narrowing]


def _quantise(source: Path, target: Path, spared: list[str]) -> None:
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
