"""From datasets to a float model. The feed's modules import no Keras, so that its worker processes stay light."""
