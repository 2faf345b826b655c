# yaml-language-server: $schema=../labwire.schema.json
labwire: 1
name: Live spectrum
description: Averages the spectra of the blocks that a program pushes, and hands each average back.
controls:
  rate: {default: 48000, help: Samples a second}
  size: {default: 4096, help: Samples of each channel in a block}
nodes:
  samples:  {type: Input, dtype: i16, shape: [2, $size], rate: $rate}
  power:    {type: Spectrum, in: samples, scaling: spectrum}
  mean:     {type: Accumulate, in: power, every: 25}
  spectrum: {type: Output, in: mean}
