import torch
from torch.nn.functional import conv2d

from inference.runtime.card import Architecture
from inference.runtime.networks import Dilated, backbone


def test_dilated_layers_train_as_torchs_own_do():
    torch.manual_seed(0)
    network = backbone(Architecture(stride=16, outputs=1))
    layers = [each for each in network.modules() if isinstance(each, Dilated)]
    assert {layer.kernel_size for layer in layers} == {(3, 3), (5, 5)}
    for layer in layers:
        inputs = torch.randn(2, layer.in_channels, 6, 8, requires_grad=True)
        plain = conv2d(
            inputs,
            layer.weight,
            padding=layer.kernel_size[0] - 1,
            dilation=2,
            groups=layer.in_channels,
        )
        ours, theirs = (
            (out, *torch.autograd.grad(out.square().sum(), (inputs, layer.weight)))
            for out in (layer.train()(inputs), plain)
        )
        torch.testing.assert_close(layer.eval()(inputs), plain)
        torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)
