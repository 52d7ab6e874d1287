# A signalled crossing in a town, with cars, buses, cyclists and people, and two stations that face each other over it.
# It is made for studying blockage and handover, and as the start of your own scenario. It follows no paper: whatever it
# does not state is the default, which is the most faithful physics that Beamloom has. docs/junction.md has the keys.
#
# The frame is right-handed with z up. Lengths are in metres and angles in degrees, and yaw runs counter-clockwise
# from +x. A number may carry a unit, as in 28GHz or 100ms. File names are relative to this file.

seed: 1
episodes: 250          # of 8 s each
shard_episodes: 1      # episodes in one Parquet file
interval: 250ms        # between snapshots

scene:
  generator: junction  # or your own place, as "file: city.xml". An OSM map also wants SUMO's traffic: see docs/sumo.md

junction:              # four arms round its center; the first runs along its yaw
  center: [0, 0]
  arm_length: 70
  lanes: 2             # in each direction
  driving_side: right

vehicles:              # size is length, width and height; shares are relative to the others of the class
  car: {size: [4.4, 1.8, 1.5], size_spread: 0.12, share: 0.5}
  van: {size: [5.5, 2, 2.5], size_spread: 0.12, share: 0.2}
  bus: {size: [11.5, 2.5, 3.2], size_spread: 0.08, share: 0.15}
  truck: {size: [9, 2.45, 3.5], size_spread: 0.12, share: 0.15}
  rider: {class: cyclist, size_spread: 0.06}
  walker: {class: pedestrian, size_spread: 0.1}
  # quad: {class: drone}

traffic:
  engine: junction
  density: 35          # vehicles on each kilometre of each lane
  cycle: 40s           # of the signals
  turning: 0.25        # the share of cars and vans that turn
  snapshots: 32
  receivers: 6
  receiver_type: car   # types or classes, as in [car, pedestrian]

stations:
  east:
    position: [35, -8.2, 3.5]
    yaw: 180
    pattern: tr38901
    array: {elements: [1, 16, 4]}                   # along forward, left and up
    codebook: {kind: dft}
    zone: {forward: [17, 53], left: [-26, 10]}      # the area it covers, in its own frame
  west:
    position: [-35, 8.2, 3.5]
    yaw: 0
    pattern: tr38901
    array: {elements: [1, 16, 4]}
    codebook: {kind: dft}
    zone: {forward: [17, 53], left: [-26, 10]}

receivers:             # the radio that every receiver carries
  array: {elements: [4, 4, 1]}                      # flat on the roof, so that it serves every heading
  codebook: {kind: dft}

sensors:               # position and yaw are relative to the station, and a positive tilt looks down
  east_camera: {kind: camera, carrier: east, position: [0, 0, 2.5], yaw: -13, tilt: 11, width: 640, height: 360, field_of_view: 70}
  west_camera: {kind: camera, carrier: west, position: [0, 0, 2.5], yaw: -13, tilt: 11, width: 640, height: 360, field_of_view: 70}
  east_lidar: {kind: lidar, carrier: east, position: [0, 0, 2], intensity: true}
  west_lidar: {kind: lidar, carrier: west, position: [0, 0, 2], intensity: true}
  east_radar: {kind: radar, carrier: east, position: [0, 0, 0.5], yaw: -13, tilt: 5}
  west_radar: {kind: radar, carrier: west, position: [0, 0, 0.5], yaw: -13, tilt: 5}
  gps: {kind: gnss, carrier: receiver, position: [0, 0, 0.05]}

radio:
  frequency: 28GHz
  reflections: 6       # 3 takes two thirds of the time, and changes about 1% of the best pairs

models:                # what "beamloom run" trains; {} takes a model's defaults
  position: {}
  los-position: {}
  recurrent: {horizon: 500ms}
  foresight: {horizon: 500ms, ablate: true}   # also trained with fewer sensors, to show what each adds
