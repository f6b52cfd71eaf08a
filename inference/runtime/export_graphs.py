"""Write the backbones' parts as ONNX graphs with no weights: `python -m inference.runtime.export_graphs`.

The runner fills them from a bundle, so the only graphs that ever run are these.
"""

import io

import onnx
import torch

from inference.runtime.backbones import EARLY, INPUTS, LATE, MIDDLE, OUTPUTS
from inference.runtime.card import Architecture
from inference.runtime.onnx_backbones import graph_of
from inference.runtime.parts import blank_inputs, part_of
from inference.runtime.signs import MASKS, SIGNS


def weightless_graph(part: str, shape: Architecture) -> bytes:
    network, inputs = part_of(part, shape), blank_inputs(part, 1, 128)
    buffer = io.BytesIO()
    for value in network.state_dict().values():
        if value.is_floating_point():
            value.uniform_(0.01, 0.02)  # The exporter would merge weights that are equal.
    axes = {name: dict.fromkeys((2, 3), f"{name}_size") for name in INPUTS[part] + OUTPUTS[part]}
    if part == LATE and shape.masks:
        axes["features"] = {1: "features_size"}
    torch.onnx.export(
        network,
        tuple(inputs),
        buffer,  # type: ignore[arg-type]
        dynamo=False,
        export_params=False,
        do_constant_folding=False,
        opset_version=17,
        input_names=INPUTS[part],
        output_names=OUTPUTS[part],
        dynamic_axes=axes,
    )
    model = onnx.load_from_string(buffer.getvalue())
    maps = sum(each.name in INPUTS[part] for each in model.graph.input)  # It drops unused ones.
    for weight in model.graph.input[maps:]:
        slot = model.graph.initializer.add(name=weight.name, data_type=onnx.TensorProto.FLOAT)
        slot.dims.extend(size.dim_value for size in weight.type.tensor_type.shape.dim)
        slot.data_location = onnx.TensorProto.EXTERNAL
        slot.external_data.add(key="location", value="bundle")
    del model.graph.input[maps:]
    for node in model.graph.node:
        if node.op_type == "ReduceMean":  # The same sum, in the layout that the convolutions use.
            node.op_type = "GlobalAveragePool"
            del node.attribute[:]
    return bytes(model.SerializeToString())


if __name__ == "__main__":
    short = Architecture(stride=16, stages=5, outputs=1)
    lung_map = Architecture(stride=16, stages=5, outputs=len(SIGNS), masks=MASKS)
    shapes = short, lung_map, Architecture(stride=16, outputs=1), Architecture(outputs=1)
    for each in ((EARLY, short), (MIDDLE, short), *((LATE, shape) for shape in shapes)):
        graph_of(*each).write_bytes(weightless_graph(*each))
