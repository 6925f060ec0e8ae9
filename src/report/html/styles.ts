export const STYLES = `
:root { color-scheme: light dark; --page: #f6f8fa; --card: #fff; --text: #1f2328; --faint: #59636e; --line: #d1d9e0;
  --danger: #c21f2c; --warning: #855700; --notice: #0860ca; --doubt: #7642d4; --good: #1a7336; --tone: var(--faint); }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --card: #161b22; --text: #e6edf3; --faint: #9aa4af; --line: #363d47;
    --danger: #ff7b72; --warning: #e3b341; --notice: #6cb6ff; --doubt: #c297ff; --good: #56d364; }
}
.danger, .absent { --tone: var(--danger); }
.warning { --tone: var(--warning); }
.notice, .user { --tone: var(--notice); }
.doubt, .unknown { --tone: var(--doubt); }
.good, .present { --tone: var(--good); }
.plain { --tone: var(--faint); }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 90rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.4rem; }
h2 { margin: 1.75rem 0 .5rem; font-size: 1.05rem; color: var(--tone); }
h3 { margin: 1rem 0 .25rem; font-size: 1rem; }
h3 small { font-weight: normal; }
p, ul { margin: .35rem 0; }
code, .name { font: .9em/1.5 ui-monospace, Menlo, Consolas, monospace; white-space: pre-wrap; }
small, .faint, ::placeholder { color: var(--faint); }
.card { margin: 1rem 0; padding: .75rem 1rem; background: var(--card); border: 1px solid var(--line);
  border-left: 5px solid var(--tone); border-radius: 6px; }
.card h2 { margin: 0; }
.caveat { color: var(--warning); font-weight: 600; }
.tag { padding: 0 .4rem; border: 1px solid; border-radius: 1rem; color: var(--tone); font-weight: 600; white-space: nowrap; }
.command { user-select: all; }

#filter { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .5rem; align-items: center;
  padding: .6rem 0; background: var(--page); }
#filter input, #filter select { padding: .4rem .6rem; font: inherit; color: inherit; background: var(--card);
  border: 1px solid var(--line); border-radius: 6px; }
#filter input { flex: 1 1 16rem; }
summary { scroll-margin-top: 6rem; }

.batch { content-visibility: auto; contain-intrinsic-size: auto 2000px; }
.finding { margin-bottom: 3px; background: var(--card); border: 1px solid var(--line); border-left: 3px solid var(--tone); border-radius: 4px; }
.titles, .finding summary { display: grid; gap: 0 .75rem; align-items: baseline; padding: .4rem .6rem;
  grid-template-columns: 1rem minmax(0, 1.2fr) minmax(0, 3.2fr) minmax(0, .7fr) minmax(0, 3.4fr) minmax(0, 1.8fr); }
.titles { margin: 0 1px 0 3px; padding-block: .15rem; font-size: .8em; }
.finding summary { cursor: pointer; outline-offset: -2px; }
.finding summary::before { content: "▸"; color: var(--faint); }
.finding[open] summary::before { content: "▾"; }
.finding > div { padding: .25rem 1rem .75rem; border-top: 1px solid var(--line); }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .15rem 1rem; margin: 0; }
dt { grid-column: 1; color: var(--faint); }
dd { grid-column: 2; margin: 0; }

figure { display: grid; grid-template-columns: minmax(0, 1fr) 3rem minmax(0, 1fr) 3rem minmax(0, 1fr); align-items: center; margin: .75rem 0; }
figure > div:not(.node) { display: grid; gap: .4rem; }
.node { padding: .35rem .7rem; border: 2px solid var(--tone); border-radius: 6px; }
.node b { display: block; font-size: .8em; color: var(--tone); }
.node.absent { border-style: dashed; }
.node.unknown { border-style: dotted; border-radius: 1.5rem; }
.arrow::before { content: "→"; display: block; font-size: 1.6rem; text-align: center; color: var(--faint); }
.node small { display: block; }
.node.user { border-style: double; border-width: 4px; }
.users { grid-row: 2; grid-column: 3; align-self: start; }
.users.of-cascade { grid-column: 5; }
.users .arrow::before { content: "⇑"; line-height: 1.2; color: var(--notice); }
@media (max-width: 44rem) {
  .titles, .owner { display: none; }
  .finding summary { grid-template-columns: 1rem minmax(0, 1fr); }
  .finding summary > * { grid-column: 2; }
  figure { grid-template-columns: minmax(0, 1fr); }
  .arrow::before { content: "↓"; }
  .users, .users.of-cascade { grid-area: auto; margin-top: .75rem; }
  .users .arrow { display: none; }
}
`;
