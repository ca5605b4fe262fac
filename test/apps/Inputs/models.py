"""Small networks with the layers of Stable Diffusion and of a language model."""

import torch
import torch.nn.functional as F  # noqa: N812
from torch import nn


class Residual(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        self.first = nn.Sequential(
            nn.GroupNorm(8, before), nn.SiLU(), nn.Conv2d(before, after, 3, padding=1)
        )
        self.second = nn.Sequential(
            nn.GroupNorm(8, after), nn.SiLU(), nn.Conv2d(after, after, 3, padding=1)
        )
        self.time = nn.Linear(16, after)
        self.skip = nn.Conv2d(before, after, 1)

    def forward(self, x, time):
        return self.skip(x) + self.second(self.first(x) + self.time(time)[..., None, None])


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.norm = nn.GroupNorm(8, width)
        self.project, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x):
        tokens = self.project(self.norm(x).flatten(2).mT).unflatten(2, (3, self.heads, -1))
        mixed = F.scaled_dot_product_attention(*tokens.permute(2, 0, 3, 1, 4))
        return x + self.out(mixed.transpose(1, 2).flatten(2)).mT.reshape(x.shape)


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.enter, self.high = nn.Conv2d(4, 16, 3, padding=1), Residual(16, 16)
        self.down, self.low = nn.Conv2d(16, 16, 3, 2, 1), Residual(16, 80)
        self.attend, self.up = Attention(80, 2), Residual(96, 16)
        self.leave = nn.Sequential(nn.GroupNorm(8, 16), nn.SiLU(), nn.Conv2d(16, 4, 3, padding=1))

    def forward(self, x, angles):
        time = torch.cat([angles.sin(), angles.cos()], 1)
        high = self.high(self.enter(x), time)
        low = self.attend(self.low(self.down(high), time))
        return self.leave(self.up(torch.cat([F.interpolate(low, scale_factor=2), high], 1), time))


class Transformer(nn.Module):
    def __init__(self, vocabulary=50, width=32):
        super().__init__()
        self.embed, self.out = nn.Embedding(vocabulary, width), nn.Linear(width, vocabulary)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 2, 64, 0, "gelu", batch_first=True) for _ in range(2)
        )

    def forward(self, tokens):
        x = self.embed(tokens)
        mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1], x.device, x.dtype)
        for layer in self.layers:
            x = layer(x, mask, is_causal=True)
        return self.out(x)
