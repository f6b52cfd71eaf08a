"""Write the backbone as ONNX graphs with no weights: `python -m inference.runtime.export_graphs`.

The runner fills them from a bundle, so the only graphs that ever run are these.
"""

import io
from collections import OrderedDict
from typing import Any

import onnx
import torch
from torch import nn

from inference.runtime.card import Architecture
from inference.runtime.networks import backbone
from inference.runtime.onnx_backbones import EARLY_GRAPH, EARLY_STAGES, late_graph
from inference.runtime.signs import MASKS, SIGNS


def halves(shape: Architecture) -> tuple[nn.Module, nn.Module]:
    """Their layers keep the names that they have in the whole."""
    whole: Any = backbone(shape)
    early = OrderedDict(
        conv_stem=whole.conv_stem, bn1=whole.bn1, blocks=whole.blocks[:EARLY_STAGES]
    )
    if shape.masks:
        whole.forward = whole.late
        return nn.Sequential(early).eval(), whole.eval()
    late = OrderedDict(blocks=whole.blocks[EARLY_STAGES:], conv_head=whole.conv_head, bn2=whole.bn2)
    return nn.Sequential(early).eval(), nn.Sequential(late).eval()


def weightless_graph(network: nn.Module, example: torch.Tensor) -> bytes:
    buffer = io.BytesIO()
    for value in network.state_dict().values():
        if value.is_floating_point():
            value.uniform_(0.01, 0.02)  # The exporter would merge weights that are equal.
    cells = {2: "cells", 3: "cells"} if network(example).ndim == 4 else {1: "cells"}
    torch.onnx.export(
        network,
        (example,),
        buffer,  # type: ignore[arg-type]
        dynamo=False,
        export_params=False,
        do_constant_folding=False,
        opset_version=17,
        input_names=["inputs"],
        output_names=["features"],
        dynamic_axes={"inputs": {2: "size", 3: "size"}, "features": cells},
    )
    model = onnx.load_from_string(buffer.getvalue())
    for weight in model.graph.input[1:]:
        slot = model.graph.initializer.add(name=weight.name, data_type=onnx.TensorProto.FLOAT)
        slot.dims.extend(size.dim_value for size in weight.type.tensor_type.shape.dim)
        slot.data_location = onnx.TensorProto.EXTERNAL
        slot.external_data.add(key="location", value="bundle")
    del model.graph.input[1:]
    for node in model.graph.node:
        if node.op_type == "ReduceMean":  # The same sum, in the layout that the convolutions use.
            node.op_type = "GlobalAveragePool"
            del node.attribute[:]
    return bytes(model.SerializeToString())


if __name__ == "__main__":
    short: dict[str, Any] = {"stride": 16, "stages": 5}
    lung_map = short | {"masks": MASKS, "outputs": len(SIGNS)}
    for variant in (lung_map, {"stride": 32}, {"stride": 16}, short):
        each = Architecture.model_validate({"outputs": 1} | variant)
        (early, late), picture = halves(each), torch.zeros(1, 3, 128, 128)
        late_graph(each).write_bytes(weightless_graph(late, early(picture)))
    EARLY_GRAPH.write_bytes(weightless_graph(early, picture))
