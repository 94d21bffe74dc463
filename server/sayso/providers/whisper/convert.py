"""OpenAI's published Whisper weights, rewritten for CTranslate2 without PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from sayso.providers.models import download

# CTranslate2 scores a sentence as if it could never end, for it leaves out the special tokens. So
# the token for a zero byte, which no speech needs, is given the weights of the end of the text.
END_MARK = "\0"


def convert(repository: str, folder: Path) -> None:
    shape = json.loads(download(repository, "config.json").read_bytes())
    generation = json.loads(download(repository, "generation_config.json").read_bytes())
    tokenizer = Tokenizer.from_file(str(download(repository, "tokenizer.json"))).compile()
    weights = _Weights(download(repository, "model.safetensors"))

    (mark,) = tokenizer.encode(END_MARK, add_special_tokens=False).ids
    weights.copy_token(generation["eos_token_id"], mark)

    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    weights.fill_encoder(spec.encoder)
    weights.fill_decoder(spec.decoder)
    spec.config.suppress_ids = [*generation["suppress_tokens"], mark]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    # Only word timing depends on which heads these are, and one head is the least work.
    spec.config.alignment_heads = generation["alignment_heads"][:1]
    tokens = {index: token for token, index in tokenizer.get_vocab().items()}
    spec.register_vocabulary([tokens.get(i, f"<|{i}|>") for i in range(shape["vocab_size"])])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))


class _Weights:
    def __init__(self, path: Path) -> None:
        self._tensors = {
            name.removeprefix("model."): tensor.astype(np.float32, copy=False)
            for name, tensor in load_file(path).items()
        }

    def copy_token(self, source: int, target: int) -> None:
        embeddings = self._tensors["decoder.embed_tokens.weight"]
        embeddings[target] = embeddings[source]

    def fill_encoder(self, encoder: Any) -> None:
        self._fill_stack(encoder, "encoder")
        self._linear(encoder.conv1, "encoder.conv1")
        self._linear(encoder.conv2, "encoder.conv2")

    def fill_decoder(self, decoder: Any) -> None:
        self._fill_stack(decoder, "decoder")
        embeddings = self._tensors["decoder.embed_tokens.weight"]
        decoder.embeddings.weight = decoder.projection.weight = embeddings
        for index, layer in enumerate(decoder.layer):
            name = f"decoder.layers.{index}.encoder_attn"
            self._attention(layer.attention, name, ["q", "kv", "o"])

    def _fill_stack(self, stack: Any, name: str) -> None:
        stack.position_encodings.encodings = self._tensors[f"{name}.embed_positions.weight"]
        self._norm(stack.layer_norm, f"{name}.layer_norm")
        for index, layer in enumerate(stack.layer):
            prefix = f"{name}.layers.{index}"
            self._attention(layer.self_attention, f"{prefix}.self_attn", ["qkv", "o"])
            self._norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
            self._linear(layer.ffn.linear_0, f"{prefix}.fc1")
            self._linear(layer.ffn.linear_1, f"{prefix}.fc2")

    def _attention(self, attention: Any, name: str, fused: list[str]) -> None:
        self._norm(attention.layer_norm, f"{name}_layer_norm")
        for linear, letters in zip(attention.linear, fused, strict=True):
            parts = (f"{name}.{'out' if letter == 'o' else letter}_proj" for letter in letters)
            self._linear(linear, *parts)

    def _linear(self, linear: Any, *names: str) -> None:
        weights = [self._tensors[f"{name}.weight"] for name in names]
        no_bias = np.zeros(len(weights[0]), np.float32)  # the key projection has none
        linear.weight = np.concatenate(weights)
        linear.bias = np.concatenate([self._tensors.get(f"{name}.bias", no_bias) for name in names])

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma = self._tensors[f"{name}.weight"]
        norm.beta = self._tensors[f"{name}.bias"]
