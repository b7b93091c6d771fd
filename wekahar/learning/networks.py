"""The model study's neural networks, as seeded scikit-learn classifiers that run on the CPU.

The paper gives no layer or batch sizes. Those, and all else that it leaves open, were chosen by
cross-validation over UCI HAR's training subjects.
"""

import math
from itertools import pairwise
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import Tensor, nn
from torch.optim import Adam, AdamW
from torch.optim.lr_scheduler import ExponentialLR, LRScheduler, OneCycleLR

Array = NDArray[np.float64]

_BATCH_SIZE = 64
_PREDICTION_BATCH_SIZE = 1024


class _Network(ClassifierMixin, BaseEstimator):
    """Mini-batch training on cross-entropy, which the three networks share.

    Attributes:
        classes_: The labels seen in training, sorted, as the columns of `predict_proba`.
        loss_curve_: Each epoch's mean training loss. Label smoothing keeps it above zero.
    """

    _axes: tuple[str, ...] = ("windows", "features")
    _label_smoothing = 0.0

    def __init__(self, *, epochs: int = 200, random_state: int | None = 0) -> None:
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the scaling and the network, leaving PyTorch's random state as it was."""
        if self.epochs < 1:
            raise ValueError(f"epochs must be at least 1, but is {self.epochs}.")
        data, labels = validate_data(
            self, X, y, dtype=np.float64, allow_nd=True, ensure_min_samples=2
        )
        self._check_axes(data)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.centre_, spread = self._scaling(data)
        # A constant's spread can be rounding error, and not zero.
        self.scale_ = np.where(spread > 1e-10 * np.abs(self.centre_), spread, 1.0)

        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.module_ = self._build(data.shape[1], len(self.classes_))
            self.loss_curve_ = self._train(self._scaled(data), torch.from_numpy(codes))
        self.module_.eval()
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Give each window's probabilities, with shape (windows, classes)."""
        check_is_fitted(self)
        data = validate_data(self, X, dtype=np.float64, allow_nd=True, reset=False)
        self._check_axes(data)
        with torch.no_grad():
            batches = torch.split(self._scaled(data), _PREDICTION_BATCH_SIZE)
            scores = torch.cat([self.module_(batch) for batch in batches])
        return scores.double().softmax(dim=1).numpy()

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give each window's most probable label."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _check_axes(self, data: Array) -> None:
        if data.ndim != len(self._axes):
            raise ValueError(
                f"{type(self).__name__} needs X of shape ({', '.join(self._axes)}), "
                f"but its shape is {data.shape}."
            )

    def _scaling(self, data: Array) -> tuple[Array, Array]:
        """Give the centre and the spread. Half the range keeps UCI HAR's own scale, -1 to 1."""
        return data.mean(axis=0), np.ptp(data, axis=0) / 2

    def _scaled(self, data: Array) -> Tensor:
        return torch.from_numpy(((data - self.centre_) / self.scale_).astype(np.float32))

    def _train(self, inputs: Tensor, codes: Tensor) -> list[float]:
        """Train `module_`, and return each epoch's mean loss."""
        schedule = self._schedule()
        criterion = nn.CrossEntropyLoss(label_smoothing=self._label_smoothing)
        # Batches of even size, since batch normalisation fails on a last batch of one.
        n_batches = math.ceil(len(inputs) / _BATCH_SIZE)
        curve = []
        for _ in range(self.epochs):
            total = 0.0
            for batch in torch.randperm(len(inputs)).tensor_split(n_batches):
                schedule.optimizer.zero_grad()
                loss = criterion(self.module_(inputs[batch]), codes[batch])
                loss.backward()
                schedule.optimizer.step()
                total += loss.item() * len(batch)
            schedule.step()
            curve.append(total / len(inputs))
        return curve

    def _build(self, n_inputs: int, n_classes: int) -> nn.Module:
        """Make the untrained module."""
        raise NotImplementedError

    def _schedule(self) -> LRScheduler:
        """Make the optimiser of `module_`, inside a schedule that steps once an epoch."""
        raise NotImplementedError


class FirstNetwork(_Network):
    """The paper's first fully connected network, on X of shape (windows, features).

    It has ReLU layers of 256, 128 and 64 units, and Adam at a constant rate of 0.01.
    """

    def _build(self, n_inputs: int, n_classes: int) -> nn.Module:
        widths = (n_inputs, 256, 128, 64)
        layers: list[nn.Module] = []
        for before, after in pairwise(widths):
            layers += [nn.Linear(before, after), nn.ReLU()]
        return nn.Sequential(*layers, nn.Linear(widths[-1], n_classes))

    def _schedule(self) -> LRScheduler:
        return ExponentialLR(Adam(self.module_.parameters(), lr=0.01, fused=True), gamma=1.0)


class RevisedNetwork(_Network):
    """The paper's revised fully connected network, on X of shape (windows, features).

    It has one ReLU layer of 256 units, and Adam at a rate that starts at 0.01 and is multiplied
    by 0.9 each epoch. Dropout and label smoothing are not in the paper.
    """

    _label_smoothing = 0.2

    def _build(self, n_inputs: int, n_classes: int) -> nn.Module:
        return nn.Sequential(
            nn.Linear(n_inputs, 256), nn.ReLU(), nn.Dropout(0.3), nn.Linear(256, n_classes)
        )

    def _schedule(self) -> LRScheduler:
        return ExponentialLR(Adam(self.module_.parameters(), lr=0.01, fused=True), gamma=0.9)


class ConvNetwork(_Network):
    """A 1-D convolutional network, on X of shape (windows, channels, samples).

    Each channel is standardised. Four convolutions each halve the length, and their mean over
    time feeds one linear layer, so windows can have any length.
    """

    _axes = ("windows", "channels", "samples")
    _label_smoothing = 0.1

    def __init__(self, *, epochs: int = 40, random_state: int | None = 0) -> None:
        super().__init__(epochs=epochs, random_state=random_state)

    def _scaling(self, data: Array) -> tuple[Array, Array]:
        return data.mean(axis=(0, 2))[:, None], data.std(axis=(0, 2))[:, None]

    def _build(self, n_inputs: int, n_classes: int) -> nn.Module:
        widths = (2 * n_inputs, 32, 48, 64, 64)
        layers: list[nn.Module] = [_Perturb(), _AddFineMotion()]
        for before, after in pairwise(widths):
            convolution = nn.Conv1d(before, after, kernel_size=5, stride=2, padding=2, bias=False)
            layers += [convolution, nn.BatchNorm1d(after), nn.ReLU()]
        return nn.Sequential(
            *layers, nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(widths[-1], n_classes)
        )

    def _schedule(self) -> LRScheduler:
        optimiser = AdamW(self.module_.parameters(), weight_decay=0.01, fused=True)
        return OneCycleLR(optimiser, max_lr=0.003, total_steps=self.epochs)


class _Perturb(nn.Module):
    """In training, crop the windows and vary each channel's gain and offset, as subjects do."""

    def forward(self, windows: Tensor) -> Tensor:
        if not self.training:
            return windows
        n_windows, n_channels, n_samples = windows.shape
        cut = n_samples // 4
        cropped = windows.narrow(2, int(torch.randint(cut + 1, ())), n_samples - cut)
        noise = torch.randn(2, n_windows, n_channels, 1)
        return cropped * (1 + 0.2 * noise[0]) + 0.35 * noise[1]


class _AddFineMotion(nn.Module):
    """Add each channel's motion about its mean, on a nearly logarithmic scale.

    The sway that tells standing from sitting is otherwise too small to count beside walking.
    """

    def forward(self, windows: Tensor) -> Tensor:
        motion = windows - windows.mean(dim=2, keepdim=True)
        return torch.cat([windows, 0.4 * torch.asinh(motion / 0.01)], dim=1)
