"""The trained model: save, load, predict."""
