"""What a segmentation gives back."""
