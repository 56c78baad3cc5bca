"""Train the network on an atlas. Needs PyTorch and timm, which the product does not."""
