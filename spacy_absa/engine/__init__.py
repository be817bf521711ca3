"""Prediction on a CPU: each network as an ONNX graph, made from its weights when first needed."""
