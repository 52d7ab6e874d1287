// The header, the transport and the keyboard.
import {notify} from "./notice.js";
import {$, element} from "./paint.js";

const speeds = [1, 2, 5, 10, 20, 40];

function offer(select, values, value, label = name => name) {
  const key = JSON.stringify(values);
  // Replacing the options would close the list under the user's pointer.
  if (select.dataset.key !== key) {
    select.replaceChildren(...values.map(name => element("option", {value: name}, label(name))));
    select.dataset.key = key;
  }
  if (select.value !== String(value ?? "")) select.value = value ?? "";
}

const isOffered = control => !control.parentElement.hidden;

function chooseNext(select) {
  if (select.length < 2 || !isOffered(select)) return;
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event("change", {bubbles: true}));
}

function toggle(box) {
  if (isOffered(box)) box.click();
}

/** True while the Episode field holds text that the user has not confirmed, which playing must not overwrite. */
let typing = false;

function connectEpisodeField(playback) {
  const field = $("#episode");
  const reset = () => {
    typing = false;
    field.value = playback.position.episode ?? "";
  };
  const confirm = () => {
    if (!typing) return;
    typing = false;
    if (field.validity.valid) return playback.chooseEpisode(field.valueAsNumber);
    if (field.value || field.validity.badInput) notify("input", `Episodes are numbered from 0 to ${field.max}.`);
    reset();
  };
  field.addEventListener("input", () => typing = true);
  // Text that is no number makes no change event if the field was empty before, so leaving confirms too.
  for (const type of ["change", "blur"]) field.addEventListener(type, confirm);
  field.addEventListener("focus", () => field.select());
  field.addEventListener("keydown", ({key}) => {
    if (key === "Escape") reset();
    if (key === "Escape" || key === "Enter") field.blur();
  });
  for (const type of ["keydown", "pointerdown", "hashchange"]) addEventListener(type, () => notify("input"), true);
}

/** `cameras` has the functions fromTop and reset. */
export function connectControls(playback, cameras) {
  const togglePlay = () => playback.playing ? playback.pause() : playback.play();
  $("#play").onclick = togglePlay;
  $("#back").onclick = () => playback.step(-1);
  $("#forward").onclick = () => playback.step(1);
  $("#speed").onchange = event => playback.snapshotsPerS = Number(event.target.value);
  connectEpisodeField(playback);
  for (const name of ["station", "receiver"]) {
    $(`#${name}`).onchange = event => playback.chooseLink({[name]: event.target.value});
  }
  for (const name of ["labels", "model"]) $(`#${name}`).onchange = event => playback.go({[name]: event.target.value});
  // After a choice by pointer, the arrows and the space bar move through the snapshots again.
  addEventListener("change", ({target}) => target.matches("select:hover, [type=checkbox]:hover") && target.blur());
  addEventListener("click", event => event.detail && event.target.closest("button, summary")?.blur());
  const keys = {
    " ": togglePlay,
    arrowleft: event => playback.step(event.shiftKey ? -10 : -1),
    arrowright: event => playback.step(event.shiftKey ? 10 : 1),
    arrowup: () => playback.stepEpisode(-1),
    arrowdown: () => playback.stepEpisode(1),
    home: () => playback.go({snapshot: 0}),
    end: () => playback.go({snapshot: Infinity}),
    s: () => chooseNext($("#station")),
    r: () => chooseNext($("#receiver")),
    m: () => chooseNext($("#model")),
    p: () => chooseNext($("#rays")),
    b: () => toggle($("#buildings")),
    l: () => toggle($("#returns")),
    i: () => toggle($("#intensity")),
    d: () => toggle($("#radar")),
    t: cameras.fromTop,
    f: cameras.reset,
    "?": () => $("#keys").togglePopover(),
  };
  addEventListener("keydown", event => {
    const action = keys[event.key.toLowerCase()];
    const taken = event.target.matches("select, [type=number]") ||
      event.key === " " && event.target.matches("button, input, summary");
    if (!action || taken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}

/** Shows what is known before any track has loaded. */
export function showDataset({overview, position, playing, overtaken}) {
  $("#play").textContent = playing ? "Pause" : "Play";
  if (!overview) return;
  document.title = `${overview.name} · Beamloom`;
  $("#name").textContent = overview.name;
  $("#episodes").textContent = `of ${overview.episodes}` +
    (overview.written < overview.episodes ? `, ${overview.written} written` : "");
  $("#episode").max = overview.episodes - 1;
  const episode = String(position.episode ?? "");
  // An older episode written back between two presses of an arrow would lose one of them.
  if (!typing && !overtaken && $("#episode").value !== episode) $("#episode").value = episode;
}

export function showPosition(playback, {overview, track, step, frame, position, labelSet}) {
  if (!$("#speed").length) {
    // Real time where that is possible. Snapshots that are each an episode need time to be taken in.
    const realTime = track.steps.length > 1 ? Math.min(1 / overview.intervalS, 20) : 2;
    playback.snapshotsPerS = speeds.find(speed => speed >= realTime - 1e-6);
    offer($("#speed"), speeds, playback.snapshotsPerS, String);
  }
  offer($("#station"), [...new Set(track.links.map(link => link.station))], track.station);
  offer($("#receiver"), track.links.filter(link => link.station === track.station).map(link => link.receiver),
    track.receiver);
  offer($("#labels"), overview.labelSets.filter(set => set.group === track.group).map(set => set.name), labelSet?.name);
  offer($("#model"), [...labelSet?.models ?? [], ""], position.model, name => name || "none");
  for (const select of [$("#labels"), $("#model")]) select.parentElement.hidden = select.length < 2;
  Object.assign($("#split"), {hidden: !step.split, textContent: step.split});
  $("#position").textContent = `snapshot ${step.snapshot}` +
    (frame.timeS === null ? "" : ` · ${frame.timeS.toFixed(2)} s`) + (frame.weather && ` · ${frame.weather}`);
}
