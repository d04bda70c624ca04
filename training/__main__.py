"""`make train`: refits both sets of weights."""

import sys

from teranga.knowledge.local.encoder import Encoder, set_up
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.knowledge.local.frequencies import WORDS_PATH
from teranga.knowledge.local.trained import weights_path
from teranga.knowledge.local.vectors import Vectors
from training.corpus import practice_shops
from training.fit import fit
from training.words import save_words

files = EncoderFiles.cached()
if not set_up(files):
    sys.exit("Training needs the encoder.")
save_words(WORDS_PATH)
for encoder in (None, Encoder(files)):
    fit(practice_shops(), Vectors(encoder)).save(weights_path(encoder=encoder is not None))
