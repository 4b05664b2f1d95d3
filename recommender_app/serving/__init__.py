"""What runs in a web worker: the loaded model and rules, the box, and its delivery."""
