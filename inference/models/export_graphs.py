"""Write the backbone as ONNX graphs with no weights: `python -m inference.models.export_graphs`.

The runner fills them from a bundle, so the only graphs that ever run are these.
"""

import io

import onnx
import torch

from inference.models.card import Architecture
from inference.models.networks import backbone
from inference.models.onnx_backbones import graph_path


def weightless_graph(shape: Architecture) -> bytes:
    network, buffer = backbone(shape).eval(), io.BytesIO()
    for value in network.state_dict().values():
        if value.is_floating_point():
            value.uniform_(0.01, 0.02)  # The exporter would merge weights that are equal.
    torch.onnx.export(
        network,
        (torch.zeros(1, 3, 128, 128),),
        buffer,  # type: ignore[arg-type]
        dynamo=False,
        export_params=False,
        do_constant_folding=False,
        opset_version=17,
        input_names=["pictures"],
        output_names=["features"],
        dynamic_axes={
            "pictures": {0: "frames", 2: "height", 3: "width"},
            "features": {0: "frames", 2: "rows", 3: "columns"},
        },
    )
    model = onnx.load_from_string(buffer.getvalue())
    for weight in model.graph.input[1:]:
        slot = model.graph.initializer.add(name=weight.name, data_type=onnx.TensorProto.FLOAT)
        slot.dims.extend(size.dim_value for size in weight.type.tensor_type.shape.dim)
        slot.data_location = onnx.TensorProto.EXTERNAL
        slot.external_data.add(key="location", value="bundle")
    del model.graph.input[1:]
    return bytes(model.SerializeToString())


if __name__ == "__main__":
    for variant in ({"stride": 32}, {"stride": 16}, {"stride": 16, "stages": 5}):
        each = Architecture.model_validate(variant | {"outputs": 1})
        graph_path(each).write_bytes(weightless_graph(each))
