"""Studies that solve a scene many times: fitting, tuning, reverbs and sweeps."""
