"""Backbones in torch: batched, and on a GPU in half precision."""

import threading

import torch
from torch import Tensor, nn

from inference.arrays import Floats
from inference.runtime.backbones import INPUTS, OUTPUTS, Backbones, Maps, Step
from inference.runtime.parts import blank_inputs, part_of

BATCH_PIXELS = 32 * 128**2


class TorchBackbones(Backbones):
    @property
    def batch(self) -> int:  # type: ignore[override]
        return max(BATCH_PIXELS // self._size_px**2, 4)

    def _step(self, part: str, weights: dict[str, Floats]) -> Step:
        network = part_of(part, self._shape)
        network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
        is_gpu = torch.device(self._device).type == "cuda"
        where = self._device, torch.float16 if is_gpu else torch.float32
        network.to(*where, memory_format=torch.channels_last)  # type: ignore[call-overload]
        inputs = [
            each.to(*where, memory_format=torch.channels_last)
            for each in blank_inputs(part, self.batch, self._size_px)
        ]
        return _Step(part, network, inputs)

    def _split(self, pictures: Floats) -> list[Maps]:
        return [{"pictures": each} for each in torch.from_numpy(pictures).split(self.batch)]

    def _join(self, pieces: list[Tensor]) -> Floats:
        return torch.cat(pieces).float().contiguous().cpu().numpy()


class _Step:
    """Every batch has one shape, since cuDNN plans each new shape afresh."""

    def __init__(self, part: str, network: nn.Module, inputs: list[Tensor]) -> None:
        self._part, self._network, self._inputs = part, network, inputs
        self._lock, self._graph = threading.Lock(), None
        self._outputs = self._forward()
        if inputs[0].is_cuda:  # Launching its kernels takes longer than running them.
            torch.cuda.synchronize()
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._outputs = self._forward()

    @torch.no_grad()
    def _forward(self) -> tuple[Tensor, ...]:
        outputs: tuple[Tensor, ...] = self._network(*self._inputs)
        return outputs

    def __call__(self, maps: Maps) -> Maps:
        with self._lock:
            for slot, name in zip(self._inputs, INPUTS[self._part], strict=True):
                slot[: len(maps[name])] = maps[name].to(slot.device)
            if self._graph:
                self._graph.replay()
            else:
                self._outputs = self._forward()
            # The next replay overwrites them.
            made = zip(OUTPUTS[self._part], self._outputs, strict=True)
            return {name: each.clone() for name, each in made}
