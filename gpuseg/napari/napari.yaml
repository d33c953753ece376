name: gpuseg
display_name: gpuseg
categories: ["Segmentation", "Annotation", "Measurement"]
contributions:
  commands:
    - id: gpuseg.widget
      title: Segment and correct
      python_name: gpuseg.napari.widget:SegmentWidget
    - id: gpuseg.invisible_object
      title: Open the invisible object
      python_name: gpuseg.napari.samples:invisible_object
    - id: gpuseg.nuclei
      title: Open nuclei
      python_name: gpuseg.napari.samples:nuclei
    - id: gpuseg.volume
      title: Open a noisy volume
      python_name: gpuseg.napari.samples:volume
    - id: gpuseg.time_lapse
      title: Open a time-lapse
      python_name: gpuseg.napari.samples:time_lapse
  widgets:
    - command: gpuseg.widget
      display_name: Segment and correct
  sample_data:
    - command: gpuseg.invisible_object
      key: invisible_object
      display_name: Invisible object
    - command: gpuseg.nuclei
      key: nuclei
      display_name: Nuclei, with debris and a faint one
    - command: gpuseg.volume
      key: volume
      display_name: Noisy volume (3D)
    - command: gpuseg.time_lapse
      key: time_lapse
      display_name: Dividing cell (2D + time)
