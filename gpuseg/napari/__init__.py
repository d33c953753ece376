"""The napari plug-in, which napari finds through ``napari.yaml``. Nothing else imports it."""
