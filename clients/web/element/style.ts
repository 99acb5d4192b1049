const CSS = `
:host { display: block; position: relative; width: 300px; height: 150px; contain: strict;
    -webkit-tap-highlight-color: transparent }
:host([hidden]), [hidden] { display: none !important }
.layer, canvas, img { position: absolute; left: 0; top: 0; width: 100%; height: 100% }
.layer { pointer-events: none }
::slotted(*), .input, details, button { pointer-events: auto }
.input { outline: none; user-select: none; -webkit-user-select: none }
.input[tabindex] { cursor: grab }
.input[tabindex]:active { cursor: grabbing }
.input:focus-visible::after { content: ""; position: absolute; inset: 0; border-radius: inherit;
    box-shadow: inset 0 0 0 2px #1a66ff, inset 0 0 0 3px #fff }
canvas { transform-origin: 0 0 }
img { object-fit: contain }
.look { transition: opacity .15s, filter .15s }
:host([stale]) .look { opacity: .3; filter: grayscale(1) blur(3px); transition-delay: .12s }

.pin { position: absolute; left: 0; top: 0; width: max-content; transition: opacity .2s;
    opacity: var(--max-hotspot-opacity, 1) }
.pin[inert] { opacity: var(--min-hotspot-opacity, 0) }
.pin:focus-within { z-index: 1 }
summary { display: block; box-sizing: border-box; width: 36px; height: 36px; padding: 8px;
    border-radius: 50%; cursor: pointer }
summary::-webkit-details-marker { display: none }
summary::before { content: ""; display: block; box-sizing: border-box; height: 100%;
    border: 6px solid #fff; border-radius: 50%; background: #222; box-shadow: 0 1px 5px #0007 }
[part=hotspot-card], [part=status] { box-sizing: border-box; border-radius: 10px; padding: 8px 12px;
    font: 13px/1.4 system-ui, sans-serif; color: #222; background: #fff;
    box-shadow: 0 2px 12px #0003; overflow-wrap: anywhere }
[part=hotspot-card] { position: absolute; left: 50%; top: 100%; width: max-content; max-width: 200px;
    transform: translateX(calc(var(--across) * -100%)) }
.low [part=hotspot-card] { top: auto; bottom: 100% }
b { display: block }

[part=default-progress-bar] { height: var(--progress-bar-height, 3px); transform-origin: 0 0;
    background: var(--progress-bar-color, #0006); transition: transform .2s, opacity .3s .1s }
:host([finished]) [part=default-progress-bar], :host([state=error]) [part=default-progress-bar] {
    opacity: 0 }
.foot { display: flex; align-items: flex-end; justify-content: center;
    container-type: inline-size }
@container (max-width: 140px) { [part=status] { opacity: 0 !important } }
:host([state=error]) .foot { align-items: center }
[part=status] { margin: 12px; max-width: 420px; text-align: center; animation: late .2s .4s both }
[part=status] button { display: block; margin: 8px auto 2px; padding: 6px 14px; font: inherit;
    border: 0; border-radius: 6px; color: #fff; background: #222; cursor: pointer }
.quiet, .spoken { position: absolute; width: 1px; height: 1px; overflow: hidden;
    clip-path: inset(50%); animation: none }
@keyframes late { from { opacity: 0 } }
`;

let sheet: CSSStyleSheet | undefined;

/** A constructed sheet is shared, and passes a page's `style-src`; Safari before 16.4 has none. */
export function adoptStyle(root: ShadowRoot): void {
    if (!("replaceSync" in CSSStyleSheet.prototype)) {
        root.append(Object.assign(document.createElement("style"), { textContent: CSS }));
        return;
    }
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(CSS);
    root.adoptedStyleSheets = [sheet];
}
