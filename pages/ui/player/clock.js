// Playback goes beat by beat: a beat is a row starting or settling. `position` counts the beats shown so far,
// and its fraction is the way to the next one.

const SHORTEST_BEAT = 0.14; // Even rows that start together arrive one by one.
const SHORTEST_SPOKEN_BEAT = 0.6;
const LONGEST_BEAT = 1.5; // A long wait never holds the viewer up.
const LONGEST_PLAYBACK = 30;

class Clock {
  constructor({ beats, duration, headings }) {
    this.times = [...beats.map(([time]) => time), duration];
    this.end = this.times.length;
    const shortest = headings ? SHORTEST_BEAT : SHORTEST_SPOKEN_BEAT;
    const lengths = this.times.map((time, beat) =>
      Math.min(LONGEST_BEAT, Math.max(shortest, time - (this.times[beat - 1] ?? 0))),
    );
    const squeeze = Math.min(1, LONGEST_PLAYBACK / lengths.reduce((sum, length) => sum + length));
    this.lengths = lengths.map((length) => length * squeeze);
  }

  // The run's own time at a position.
  timeAt(position) {
    const beat = Math.floor(position);
    const from = this.times[beat - 1] ?? 0;
    return from + (position - beat) * ((this.times[beat] ?? from) - from);
  }

  advanced(position, seconds) {
    while (position < this.end) {
      const beat = Math.floor(position);
      const left = (beat + 1 - position) * this.lengths[beat];
      if (seconds < left) return position + seconds / this.lengths[beat];
      seconds -= left;
      position = beat + 1;
    }
    return this.end;
  }
}
