"""Models of more than two classes. They stand beside the two-class one, which gives the verdict."""
