"""The properties of air at 20 °C."""

# In kg/m³.
AIR_DENSITY = 1.204
# In m/s.
SPEED_OF_SOUND = 343.2
# The lowest and the highest frequency that people hear, in Hz.
AUDIBLE_HZ = 20.0, 20_000.0
