# The vision-v2x street cut down so that a whole run takes seconds. It is for trying things out and for CI; its
# scores mean little. "beamloom init vision-v2x" prints the scenario that it extends.

extends: vision-v2x
episodes: 10           # the fewest that give all three splits
shard_episodes: 5
interval: 250ms

sensors:
  front: {width: 160, height: 60}
  left: {width: 160, height: 60}
  back: {width: 160, height: 60}
  right: {width: 160, height: 60}
  rsu: {width: 160, height: 60}

radio:
  reflections: 2

models:
  position: {epochs: 20}
  vbala: {epochs: 5, boxes: visible}   # the true boxes, which spare training a detector
  vbala-corrected: null   # null removes an inherited entry
  boxvote: null
  twin: null
  twin-bct: null
  detector: {episodes: 10, pictures: 150, epochs: 1, batch: 2}
