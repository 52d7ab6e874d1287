// Where the viewer stands in the dataset, and how it moves. It knows nothing of the panels.
import {fetchChoices, fetchFrame, fetchOverview, fetchPlace, fetchTrack, forget, Unanswered} from "./source.js";

const framesAhead = 3;

export class Playback {
  /**
   * The episode, snapshot, station, receiver, labels and model that the user wants. What is left out gets a default.
   * A link stays wanted through episodes that lack it.
   */
  wanted = {};
  /** The same fields for what is shown, which is the nearest that the dataset has. */
  position = {};
  /** The fields that the user's last move named, so that the page can say which of them the dataset lacks. */
  requested = {};
  /** The receiver that the user last chose in each episode. */
  receivers = new Map();
  /** 1 or -1 if the last move met that end of the dataset. */
  endMet = 0;
  backwards = false;
  playing = false;
  snapshotsPerS = 20;
  mostRays;
  moves = [];

  /** After each move `show` is called with all that there is to draw, or `fail` with an error. */
  constructor(show, fail) {
    Object.assign(this, {show, fail});
  }

  /** True while what is being shown is already out of date. */
  get overtaken() { return this.moves.length > 0; }

  /** Queues a change. Of those that pile up, only the last is fetched and shown. */
  queue(change = () => {}) {
    this.moves.push(change);
    return this.working ??= this.work();
  }

  async work() {
    while (this.moves.length) {
      try {
        while (this.moves.length) {
          await this.moves.shift()();
          if (this.overview) await this.settle();
        }
        if (this.overview) await this.present();
      } catch (error) {
        Object.assign(this, {playing: false, track: null, modelRun: null, position: {...this.wanted}});
        this.fail(error);
      }
    }
    this.working = null;
  }

  /** Queues a move of the user's, which starts from the snapshot that is shown. */
  move(change) {
    return this.queue(() => {
      if (this.track) Object.assign(this.wanted, {episode: this.position.episode, snapshot: this.position.snapshot});
      Object.assign(this, {requested: {}, endMet: 0, backwards: false});
      return change();
    });
  }

  /** Stops at a position that an address gives, with its fields as they were typed. */
  open(position, typed) {
    this.playing = false;
    return this.move(() => Object.assign(this, {wanted: position, requested: typed}));
  }

  /** Changes the snapshot, the labels or the model. */
  go(changes) { return this.move(() => Object.assign(this.wanted, changes)); }

  /** Changes the station or the receiver, and keeps the link's other end. */
  chooseLink(end) {
    return this.move(() => {
      const {episode, station, receiver} = this.position;
      this.receivers.set(episode, Object.assign(this.wanted, {station, receiver}, end).receiver);
    });
  }

  chooseEpisode(episode) {
    return this.move(() => {
      Object.assign(this, {requested: {episode}, backwards: episode < this.position.episode});
      Object.assign(this.wanted, {episode, snapshot: 0});
    });
  }

  /** Moves by some snapshots, or from either end of the track into the next episode. */
  step(by) {
    return this.move(() => {
      const steps = this.track?.steps ?? [], index = Math.min(Math.max(this.index + by, 0), steps.length - 1);
      if (!steps.length || index === this.index) return this.enterEpisode(Math.sign(by), by < 0 ? Infinity : 0);
      this.wanted.snapshot = steps[index].snapshot;
    });
  }

  stepEpisode(by) { return this.move(() => this.enterEpisode(by, 0)); }

  /** Goes to the next or previous episode that has links, if there is one. */
  async enterEpisode(by, snapshot) {
    const from = this.wanted.episode ?? 0, episode = from + by;
    this.backwards = by < 0;
    // An episode that cannot be read is entered all the same, so that the page says why and the next step passes it.
    const found = episode < 0 ? from : await this.fetchTrack(episode).then(track => track.episode, () => episode);
    if (Math.sign(found - from) === by) Object.assign(this.wanted, {episode: found, snapshot});
    else Object.assign(this, {endMet: by, playing: false});
  }

  /** Takes up what has changed in the dataset's folder, and tries again what has failed. */
  async refresh() {
    const overview = await fetchOverview(), modelUnanswered = this.modelRun?.error instanceof Unanswered;
    if (overview.version === this.overview?.version && this.track && !modelUnanswered) return;
    await this.queue(() => {
      if (overview.version !== this.overview?.version) forget();
      if (overview.placeVersion !== this.overview?.placeVersion) this.placing = null;
      if (modelUnanswered) this.modelRun = null;
      Object.assign(this, {overview, endMet: 0});
    });
  }

  /** Finds the position that is nearest to the wanted one, and loads its track. */
  async settle() {
    const {wanted, overview: {shards, labelSets}} = this;
    if (!shards.length) throw new Error("No episode is written yet. The first will appear here.");
    (this.placing ??= fetchPlace()).catch(() => this.placing = null);
    this.wantedSet = labelSets.find(set => set.name === (wanted.labels ?? "default")) ?? labelSets[0];
    const track = this.track = await this.fetchTrack(wanted.episode ?? 0), {episode, station, receiver, steps} = track;
    const labelSet = this.labelSet = labelSets.find(set => set.name === track.labels);
    wanted.episode ??= episode;
    if (this.requested.receiver === receiver) this.receivers.set(episode, receiver);
    const index = steps.findIndex(step => step.snapshot >= (wanted.snapshot ?? 0));
    this.index = index < 0 ? steps.length - 1 : index;
    this.position = {
      episode, snapshot: steps[this.index].snapshot, station, receiver,
      labels: labelSet?.name, model: labelSet && nearestModel(labelSet.models, wanted.model),
    };
    this.runModel();
  }

  fetchTrack(episode) {
    const {station, receiver} = this.wanted;
    return fetchTrack({
      episode, station, receiver, otherReceiver: this.receivers.get(episode), labels: this.wantedSet?.name,
      backwards: this.backwards ? "" : undefined,
    });
  }

  /** A model may take a while, so the snapshot is shown without waiting for it. */
  runModel() {
    const {snapshot, ...query} = this.position, key = JSON.stringify([query, this.overview.version]);
    if (key === this.modelRun?.key) return;
    this.modelRun?.cancel.abort();
    const run = this.modelRun = {key, cancel: new AbortController()};
    if (!query.model) return;
    fetchChoices(query, run.cancel.signal).then(({steps}) => run.steps = steps, error => run.error = error)
      .then(() => run === this.modelRun && !this.playing && this.queue());
  }

  fetchStep(index) {
    const chosen = this.modelRun.steps?.[index][0];
    return fetchFrame({
      episode: this.track.episode, row: this.track.steps[index].row, labels: this.labelSet?.name, rays: this.mostRays,
      chosenTx: chosen?.txBeam, chosenRx: chosen?.rxBeam, coarse: this.playing ? "" : undefined,
    });
  }

  async present() {
    const {track, index, overview, labelSet, playing, position, requested, endMet} = this;
    const {steps: trackChoices, error: modelError} = this.modelRun, arriving = this.fetchStep(index);
    if (playing) {
      for (let i = index + 1; i <= index + framesAhead && i < track.steps.length; i++) this.fetchStep(i);
      if (index + framesAhead >= track.steps.length) this.fetchTrack(track.episode + 1);
    }
    const [frame, place] = await Promise.all([arriving, this.placing ?? fetchPlace()]);
    await this.show({
      overview, place, track, frame, labelSet, trackChoices, modelError, position, requested, endMet,
      step: track.steps[index], choices: trackChoices?.[index], playing,
    });
  }

  /**
   * Plays on through the episodes, or from the start once the end has been met. No snapshot is skipped, so a slow
   * machine plays more slowly.
   */
  async play() {
    const run = this.run = Symbol();
    let fromStart = this.endMet > 0;
    this.playing = true;
    for (let dueMs = performance.now(); this.playing && this.run === run; fromStart = false) {
      // A late snapshot is made up for, but no more than a few.
      dueMs = Math.max(dueMs + 1000 / this.snapshotsPerS, performance.now() - 200);
      await (fromStart ? this.go({episode: 0, snapshot: 0}) : this.step(1));
      await new Promise(resolve => setTimeout(resolve, dueMs - performance.now()));
    }
  }

  pause() {
    this.playing = false;
    return this.queue();
  }
}

/** An empty name is the user's choice of no model. */
function nearestModel(models, wanted) {
  if (wanted === "" || models.includes(wanted)) return wanted;
  return models.find(model => model !== "position") ?? models[0];
}
