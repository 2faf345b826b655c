labwire: 1
name: Spectrogram
description: From [..., samples] to [..., segments, bins], each row a power spectral density.

controls:
  size:   {default: 256, min: 2, help: "The samples in a segment, half of them shared with the next"}
  window: {default: hann, help: One of Spectrum's windows}

nodes:
  signal:   {type: Input}
  segments: {type: Frame, in: signal, size: $size, overlap: $(size // 2)}
  spectra:  {type: Spectrum, in: segments, window: $window}
  power:    {type: Output, in: spectra}
