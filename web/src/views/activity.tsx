// Calls or cost, by day and project.

import type { JSX } from "preact";
import type { Card } from "../data";
import { dollars, number, sum } from "../format";
import { Choices } from "../parts";
import { address, here } from "../route";

type Measure = "calls" | "cost";

const MOST_DAYS = 45;
/** So many projects have a colour each. The rest share the next. */
const COLOURED = 6;
const MOST_PROJECTS = 8;

export const projectOf = (card: Card): string => card.project || "no project";

export function costOf(cards: Card[]): number | null {
  const known = cards.flatMap((card) => card.cost ?? []);
  return known.length > 0 ? sum(known) : null;
}

function projectsOf(cards: Card[], measure: Measure) {
  const grouped = new Map<string, Card[]>();
  for (const card of cards) {
    const own = grouped.get(projectOf(card)) ?? [];
    own.push(card);
    grouped.set(projectOf(card), own);
  }
  const projects = [...grouped].map(([name, own]) => ({ name, cards: own, calls: sum(own.map((card) => card.calls)), cost: costOf(own) }));
  return projects.sort((a, b) => (b[measure] ?? 0) - (a[measure] ?? 0));
}

/** Returns the latest days with activity, each with an amount for each colour. */
function daysOf(projects: { cards: Card[] }[], measure: Measure): [string, number[]][] {
  const days = new Map<string, number[]>();
  projects.forEach((project, rank) => {
    const colour = Math.min(rank, COLOURED);
    for (const day of project.cards.flatMap((card) => card.days)) {
      const amounts = days.get(day.date) ?? Array<number>(COLOURED + 1).fill(0);
      amounts[colour] = (amounts[colour] ?? 0) + day[measure];
      days.set(day.date, amounts);
    }
  });
  return [...days].sort(([a], [b]) => a.localeCompare(b)).slice(-MOST_DAYS);
}

export function Activity({ cards, measure }: { cards: Card[]; measure: Measure }): JSX.Element {
  const projects = projectsOf(cards, measure);
  const days = daysOf(projects, measure);
  const peak = Math.max(0, ...days.map(([, amounts]) => sum(amounts)));
  const show = measure === "cost" ? dollars : number;
  const choice = (by: Measure, label: string) => ({ label, address: here({ by }), isChosen: by === measure });
  return (
    <section class="card" id="activity">
      <header>
        <h2>Activity</h2>
        <Choices label="Measure" choices={[choice("calls", "Calls"), choice("cost", "Cost")]} />
      </header>
      <div class="activity">
        <figure>
          <span class="quiet">{show(peak)}</span>
          <div class="bars">
            {days.map(([date, amounts]) => {
              const label = `${date}: ${show(sum(amounts))}`;
              return (
                <a key={date} href={address(["sessions"], { day: date })} title={label} aria-label={label}>
                  {amounts.map(
                    (n, colour) => n > 0 && <i key={colour} class={`series${colour}`} style={{ height: `${(100 * n) / peak}%` }} />,
                  )}
                </a>
              );
            })}
          </div>
          <figcaption class="quiet">
            <span>{days[0]?.[0]}</span>
            <span>days with activity</span>
            <span>{days.at(-1)?.[0]}</span>
          </figcaption>
        </figure>
        <table>
          <thead>
            <tr>
              <th>Project</th>
              <th class="number">Sessions</th>
              <th class="number">Calls</th>
              <th class="number">Cost</th>
            </tr>
          </thead>
          <tbody>
            {projects.slice(0, MOST_PROJECTS).map((project, rank) => (
              <tr key={project.name}>
                <td class="clipped">
                  <i class={`swatch series${Math.min(rank, COLOURED)}`} />
                  <a href={address(["sessions"], { project: project.name })}>{project.name}</a>
                </td>
                <td class="number">{number(project.cards.length)}</td>
                <td class="number">{number(project.calls)}</td>
                <td class="number">{dollars(project.cost)}</td>
              </tr>
            ))}
          </tbody>
          {projects.length > MOST_PROJECTS && (
            <caption class="quiet">And {number(projects.length - MOST_PROJECTS)} smaller projects</caption>
          )}
        </table>
      </div>
    </section>
  );
}
