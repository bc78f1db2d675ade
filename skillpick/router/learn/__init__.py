"""Learning from examples and traffic: Rocchio centroids, kernel ridge regression, self-training, fine-tuning."""
