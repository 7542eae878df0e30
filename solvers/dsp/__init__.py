"""Signal processing: resampling, decimation, spectra, notes and reverberation time."""
