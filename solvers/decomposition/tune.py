import json
import os

P = dict(
    wa=0.35,
    wl=0.025,
    wd=0.35,
    ws=0.3,
    wt=0.1,
    n=20,
    width=12,
    stall=0.15,
    look=3,
    smooth=3,
    lns=18,
    share=0.5,
    pc=0,
    mode=1.0,
) | json.loads(os.environ.get("P", "{}"))
