// Usage: node check.js IMAGE SENDER. Holds the firmware's pulses to where the actor truly is.
// All of it runs on the emulator's clock, so the host's load does not show.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { Pico, type Pulse } from "./pico.js";
import { type Place, Walker } from "./walker.js";

/** What the firmware promises. Times are in microseconds. */
const MOUNT: Place = [-1500, 1000, 400];
const PERIOD = 20_000;
const DELAY = 70_000;
const PATIENCE = 250_000;
const MICROS_IN_A_DEGREE = 1000 / 90;
const MOST_IN_A_STEP = 3 * MICROS_IN_A_DEGREE;

/** A pulse is set in whole microseconds, up to a period before it begins. */
const TOLERANCE = 3;
const SAMPLE_MILLIS = 33;
const SECOND = 1_000_000;

type Cable = "whole" | "one way" | "out";

/** Round a circle of 4 m at a walk, and up and down a ramp. */
function placeAt(micros: number): Place {
  const angle = (0.35 * micros) / SECOND;
  return [400 * Math.sin(angle) - 500, 400 * Math.cos(angle) + 1200, 90 + 200 * Math.sin(angle)];
}

function truePulses(micros: number): [pan: number, tilt: number] {
  const [x, y, z] = placeAt(micros);
  const [forward, right, up] = [x - MOUNT[0], y - MOUNT[1], z - MOUNT[2]];
  const pulse = (radians: number): number => 1500 + (radians / Math.PI) * 180 * MICROS_IN_A_DEGREE;
  return [pulse(Math.atan2(right, forward)), pulse(Math.atan2(up, Math.hypot(forward, right)))];
}

const [image, sender] = process.argv.slice(2);
assert(image !== undefined && sender !== undefined, "usage: node check.js IMAGE SENDER");
const pico = new Pico(readFileSync(image));
const walker = new Walker(sender);
let millis = 0;

/** Gives the pulses that each servo got meanwhile. */
async function run(duration: number, cable: Cable): Promise<[pan: Pulse[], tilt: Pulse[]]> {
  const [pans, tilts] = [pico.pan.length, pico.tilt.length];
  for (const end = millis + duration / 1000; millis < end; millis++) {
    const now = millis * 1000;
    pico.runUntil(now);
    const written = pico.receive();
    const back = cable === "whole" ? written : [];
    const place = millis % SAMPLE_MILLIS === 0 ? placeAt(now) : undefined;
    if (place === undefined && back.length === 0) continue;
    const frames = await walker.exchange(now, place, back);
    if (cable !== "out") pico.send(frames);
  }
  return [pico.pan.slice(pans), pico.tilt.slice(tilts)];
}

/** Gives the worst error. */
async function follow(duration: number): Promise<number> {
  const [pans, tilts] = await run(duration, "whole");
  assert(pico.isLit, "the LED is out while it follows");
  assert.deepEqual([pans.length, tilts.length], [duration / PERIOD, duration / PERIOD]);
  const error = (servo: 0 | 1, { atMicros, micros }: Pulse): number =>
    Math.abs(micros - truePulses(atMicros - DELAY - PERIOD / 2)[servo]);
  const worst = Math.max(
    ...pans.map((pulse): number => error(0, pulse)),
    ...tilts.map((pulse): number => error(1, pulse)),
  );
  assert(worst <= TOLERANCE, `a pulse is ${worst} µs off`);
  return worst;
}

function widths(pulses: Pulse[]): number[] {
  return pulses.map((pulse): number => Math.round(pulse.micros));
}

await run(SECOND / 5, "out");
assert(pico.isEnumerated, "USB has not enumerated");

assert.deepEqual(await run(SECOND, "one way"), [[], []], "it moves while its pings are lost");
assert(!pico.isLit, "the LED is lit while its pings are lost");

await run(SECOND, "whole");
const before = await follow(3 * SECOND);

await run(PATIENCE + 2 * PERIOD, "out");
assert(!pico.isLit, "the LED is lit with the cable out");
for (const pulses of await run(2 * SECOND, "out")) {
  assert.equal(pulses.length, (2 * SECOND) / PERIOD, "the servos are let go");
  assert.equal(new Set(widths(pulses)).size, 1, "a servo moves with the cable out");
}

await run(SECOND, "whole");
const after = await follow(SECOND);
walker.stop();

for (const pulses of [pico.pan, pico.tilt]) {
  let last = 1500;
  for (const width of widths(pulses)) {
    assert(Math.abs(width - last) <= MOST_IN_A_STEP + 1, `a lunge from ${last} to ${width} µs`);
    last = width;
  }
}
const worst = Math.max(before, after).toFixed(1);
console.log(`pan-tilt on a Pico: pulses within ${worst} µs of the truth, and held on any doubt`);
