"""Makes the full-precision ONNX file of our English model known to fastembed."""

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

NAME = "Xenova/all-MiniLM-L6-v2"

TextEmbedding.add_custom_model(NAME, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=NAME), dim=384)
