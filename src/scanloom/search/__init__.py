"""NAS-Unet cell search with binary gates."""
