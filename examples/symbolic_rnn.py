"""Trains a small recurrent network to repeat its input three steps late, with scan and grad."""

import numpy as np

import threpl.symbolic.tensor as T
from threpl import symbolic as theano

SYMBOLS, HIDDEN, DELAY = 4, 24, 3
LENGTH, BATCH = 20, 16
rng = np.random.default_rng(1)

embedding = theano.shared(rng.normal(0, 0.3, (SYMBOLS, HIDDEN)), "embedding")
recurrent = theano.shared(rng.normal(0, 0.2, (HIDDEN, HIDDEN)), "recurrent")
readout = theano.shared(rng.normal(0, 0.2, (HIDDEN, SYMBOLS)), "readout")
weights = [embedding, recurrent, readout]

symbols = T.lmatrix("symbols")  # time by batch
states, _ = theano.scan(
    lambda x, h: T.tanh(x + T.dot(h, recurrent)),
    sequences=embedding[symbols],
    outputs_info=T.zeros((symbols.shape[1], HIDDEN)),
)
probabilities, targets = T.softmax(T.dot(states[DELAY:], readout)), symbols[:-DELAY]
loss = T.nnet.categorical_crossentropy(probabilities, targets).mean()

updates = [(w, w - 0.5 * g) for w, g in zip(weights, theano.grad(loss, weights))]
train = theano.function([symbols], loss, updates=updates)
accuracy = theano.function([symbols], T.eq(probabilities.argmax(-1), targets).mean())

for step in range(1, 201):
    current = train(rng.integers(SYMBOLS, size=(LENGTH, BATCH)))
    if step % 50 == 0:
        print(f"step {step:3}  loss {current:.4f}")
print(f"accuracy on new sequences: {accuracy(rng.integers(SYMBOLS, size=(100, BATCH))):.1%}")
