"""Backbones in torch: batched, and on a GPU in half precision."""

import threading

import torch

from inference.arrays import Floats
from inference.runtime.bundle import Bundle
from inference.runtime.networks import Network

BATCH_PIXELS = 32 * 128**2


class TorchBackbones:
    def __init__(self, bundle: Bundle, device: str) -> None:
        size = bundle.card.preprocessing.size_px
        self.batch = max(BATCH_PIXELS // size**2, 4)
        self._device = torch.device(device)
        precision = torch.float16 if self._device.type == "cuda" else torch.float32
        # One shape for every batch, since cuDNN plans each new shape afresh.
        self._inputs = torch.zeros(self.batch, 3, size, size, device=device, dtype=precision)
        self._inputs = self._inputs.contiguous(memory_format=torch.channels_last)
        self._network = Network.from_bundle(bundle).to(
            device, precision, memory_format=torch.channels_last
        )  # type: ignore[call-overload]
        self._lock, self._graph = threading.Lock(), None
        self._outputs = self._forward()
        if self._device.type == "cuda":  # Launching its kernels takes longer than running them.
            torch.cuda.synchronize()
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._outputs = self._forward()

    @torch.no_grad()
    def _forward(self) -> torch.Tensor:
        return self._network.features(self._inputs).float().contiguous()

    def __call__(self, pictures: Floats, shared: object) -> Floats:
        features = []
        with self._lock:
            for part in torch.from_numpy(pictures).split(self.batch):
                self._inputs[: len(part)] = part.to(self._device)
                if self._graph:
                    self._graph.replay()
                else:
                    self._outputs = self._forward()
                features.append(self._outputs[: len(part)].cpu())
        return (torch.cat(features) if len(features) > 1 else features[0]).numpy()
