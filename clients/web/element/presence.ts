// Watches an element's place in the page: whether it is near or on screen, its size, its children.

export interface PresenceListener {
    /** Any of the flags may have changed, or the network is back. */
    changed(): void;
    resized(): void;
    childrenChanged(): void;
    leaving(): void;
}

const NEAR_MARGIN = "300px";
const HOTSPOT_ATTRIBUTES = ["slot", "data-position", "data-normal", "data-node"];

export class Presence {
    /** In the document of a page that is not put away in the history. */
    isPresent = false;
    isNear = false;
    isOnScreen = false;

    private watch?: AbortController;

    constructor(
        private readonly element: HTMLElement,
        private readonly listener: PresenceListener,
    ) {}

    connect(): void {
        const { element, listener } = this;
        const { signal } = (this.watch = new AbortController());
        const intersect = (
            flag: "isNear" | "isOnScreen",
            rootMargin: string,
        ): IntersectionObserver =>
            new IntersectionObserver(
                (entries) => this.set(flag, entries.at(-1)?.isIntersecting ?? false),
                { rootMargin },
            );
        const children = new MutationObserver(() => listener.childrenChanged());
        const watchers = [
            intersect("isNear", NEAR_MARGIN),
            intersect("isOnScreen", "0px"),
            new ResizeObserver(() => listener.resized()),
        ];
        for (const watcher of watchers) watcher.observe(element);
        children.observe(element, {
            childList: true,
            subtree: true,
            attributeFilter: HOTSPOT_ATTRIBUTES,
        });
        signal.onabort = () => {
            for (const watcher of [...watchers, children]) watcher.disconnect();
        };
        this.watchPixelRatio(signal);
        document.addEventListener("visibilitychange", () => listener.changed(), { signal });
        addEventListener("online", () => listener.changed(), { signal });
        addEventListener("pageshow", () => this.set("isPresent", true), { signal });
        // An open socket would keep the page out of the back-forward cache.
        const leave = (): void => {
            listener.leaving();
            this.set("isPresent", false);
        };
        addEventListener("pagehide", leave, { signal });
        this.set("isPresent", true);
    }

    disconnect(): void {
        this.watch?.abort();
        this.isNear = this.isOnScreen = false;
        this.set("isPresent", false);
    }

    private set(flag: "isPresent" | "isNear" | "isOnScreen", value: boolean): void {
        this[flag] = value;
        this.listener.changed();
    }

    private watchPixelRatio(signal: AbortSignal): void {
        const changed = (): void => {
            this.watchPixelRatio(signal);
            this.listener.resized();
        };
        const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
        query.addEventListener("change", changed, { once: true, signal });
    }
}
