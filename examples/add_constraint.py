"""Add constraints to the Pyomo model, and see what they cost. Run: python add_constraint.py [SOLVER]"""

import sys

import pyomo.environ as pyo

import edgeopt as eo

solver = sys.argv[1] if len(sys.argv) > 1 else "highs"  # or cpsat, or scip
instance = eo.generate("city", seed=1, edges=6, classifiers=4, slots=6)
slots, edges = range(instance.n_slots), range(instance.n_edges)

model = eo.build_model(instance)  # x[t,k,i]: classifier k is on edge i in slot t; y[t,i]: i is the hub
free = eo.solve_model(model, solver)
print("as it is:", free)

# Classifiers 0 and 1 back each other up, so they never share an edge.
model.apart = pyo.Constraint(slots, edges, rule=lambda m, t, i: m.x[t, 0, i] + m.x[t, 1, i] <= 1)
# The edge that was the hub in slot 3 is down for maintenance then.
down = int(free.schedule.hub[3])
model.y[3, down].fix(0)
model.x[3, :, down].fix(0)

constrained = eo.solve_model(model, solver)
print("with the constraints:", constrained)
print(eo.judge(instance, constrained.schedule))
print(f"they add {constrained.upper / free.upper - 1:.1%} to the cost")
