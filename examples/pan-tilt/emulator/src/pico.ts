// An emulated Raspberry Pi Pico: its USB serial port, two servo pins and the LED.

import { ConsoleLogger, GPIOPinState, LogLevel, Simulator, USBCDC } from "rp2040js";

const FLASH = 0x1000_0000;
const RAM_END = 0x2004_2000;
const NANOS_IN_A_CYCLE = 8;
const LED_PIN = 25;
/** In the USB controller's RAM: the word that controls endpoint 0's OUT buffer, and a bit of it. */
const OUT_CONTROL = 0x84;
const AVAILABLE = 0x400;

export interface Pulse {
  /** When it began. */
  readonly atMicros: number;
  readonly micros: number;
}

export class Pico {
  /** Every whole pulse so far, on GP0 and on GP1. */
  readonly pan: Pulse[] = [];
  readonly tilt: Pulse[] = [];
  private readonly simulator = new Simulator();
  private readonly chip = this.simulator.rp2040;
  private readonly port = new USBCDC(this.chip.usbCtrl);
  private readonly written: number[] = [];
  isEnumerated = false;

  /** It starts at the image's own second-stage loader, so it needs no boot ROM. */
  constructor(image: Uint8Array) {
    this.chip.logger = new ConsoleLogger(LogLevel.Error, true);
    this.chip.onBreak = (): never => {
      throw new Error(`the firmware has stopped at 0x${this.chip.core.PC.toString(16)}`);
    };
    this.chip.flash.set(image);
    this.chip.core.SP = RAM_END;
    this.chip.core.LR = 0;
    this.chip.core.PC = FLASH;

    this.port.onDeviceConnected = (): void => {
      this.isEnumerated = true;
    };
    this.port.onSerialData = (bytes): void => {
      this.written.push(...bytes);
    };
    this.keepBuffersAvailable();
    this.timePulses(0, this.pan);
    this.timePulses(1, this.tilt);
  }

  get micros(): number {
    return this.simulator.clock.micros;
  }

  get isLit(): boolean {
    return this.chip.gpio[LED_PIN]?.value === GPIOPinState.High;
  }

  send(bytes: number[]): void {
    bytes.forEach((byte): void => this.port.sendSerialByte(byte));
    this.simulator.clock.tick(0);
  }

  /** What it has written to its port since the last call. */
  receive(): number[] {
    return this.written.splice(0);
  }

  runUntil(micros: number): void {
    const { clock } = this.simulator;
    const { core } = this.chip;
    for (let left; (left = micros * 1000 - clock.nanos) > 0; ) {
      const asleep = Math.min(clock.nanosToNextAlarm || left, left);
      clock.tick(core.waiting ? asleep : core.executeInstruction() * NANOS_IN_A_CYCLE);
    }
  }

  private timePulses(pin: number, pulses: Pulse[]): void {
    let atMicros = 0;
    this.chip.gpio[pin]?.addListener((state, before): void => {
      if (state === GPIOPinState.High) atMicros = this.micros;
      else if (before === GPIOPinState.High && this.micros > atMicros) {
        pulses.push({ atMicros, micros: this.micros - atMicros });
      }
    });
  }

  /**
   * The chip keeps an OUT buffer marked as available until data has come, and Embassy polls that
   * mark. The emulator clears it as soon as it is set.
   */
  private keepBuffersAvailable(): void {
    const { usbCtrl: usb, usbDPRAMView: memory } = this.chip;
    const mark = (endpoint: number, bit: number): void => {
      const at = OUT_CONTROL + 8 * endpoint;
      memory.setUint32(at, (memory.getUint32(at, true) & ~AVAILABLE) | bit, true);
    };
    const onArmed = usb.onEndpointRead;
    const fill = usb.endpointReadDone.bind(usb);
    usb.onEndpointRead = (endpoint, size): void => {
      mark(endpoint, AVAILABLE);
      onArmed?.(endpoint, size);
    };
    usb.endpointReadDone = (endpoint, bytes): void => {
      mark(endpoint, 0);
      fill(endpoint, bytes, 0);
    };
  }
}
