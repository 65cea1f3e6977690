"""Write a controller for a drifting classifier, and see how far it is from the offline optimum."""

import numpy as np

from edgeopt.online.adaptation.controller import Adaptive, run_controller
from edgeopt.online.adaptation.moving import circle_data, drift, moving_episode
from edgeopt.online.adaptation.offline import offline_optimum


class UpdateOnSurprise:
    """Offload a fifth of each batch, and update when the server corrects over a quarter of that."""

    surprised = False

    def wants_update(self, batch, model):
        return self.surprised

    def offload(self, batch, model):
        return len(batch) // 5

    def observe(self, scores, labels):
        self.surprised = np.count_nonzero((scores > 0) != labels) > len(labels) / 4


data = circle_data(seed=0)
episode = moving_episode(data.train(), data.held_out, data.circle.outside(data.held_out), drift("changing"))
offline = offline_optimum(episode)
print("offline:", offline)
for controller in (Adaptive(), UpdateOnSurprise()):
    outcome = run_controller(episode, controller)
    print(f"{type(controller).__name__}: {outcome}, {outcome.ratio(offline):.2f} times the least loss")
