// The life of an element: loads its scene when that is due, and keeps the screen, the attributes
// that it sets and its events in step with the visit.

import { Client } from "../client/client.js";
import { optional } from "../client/deferred.js";
import { PathcastError } from "../client/error.js";
import type { TokenSource } from "../client/pass.js";
import type { Hit, Options } from "../client/protocol.js";
import { persist } from "../client/retry.js";
import type { Attributes } from "./attributes.js";
import { make, setAttribute } from "./dom.js";
import type { ErrorType, EventDetails } from "./events.js";
import { Gestures, touchActionOf, type Moves } from "./gestures.js";
import { recall, remember } from "./history.js";
import { boundingRadius } from "./limits.js";
import { Presence } from "./presence.js";
import { Screen } from "./screen.js";
import { failureMessage, feedState, messageFor, waitingState, type State } from "./status.js";
import { tokenSourceOf } from "./tokens.js";
import { readObject } from "./units.js";
import { fetchOpening, rightsOf, Visit, type Opening } from "./visit.js";

// The side of a model that a picture shows lies about this share of its radius before its centre.
const SURFACE_LIFT = 0.3;
const PROGRESS = { asked: 0.1, described: 0.4 };

function defaultServer(): string {
    const script = new URL(import.meta.url || location.href);
    return script.pathname.endsWith("/pathcast.js") ? new URL(".", script).href : location.origin;
}

export class Driver {
    readonly screen: Screen;
    readonly presence: Presence;
    visit?: Visit;
    isLoaded = false;
    state: State = "idle";
    /** Choices made before the product arrived. */
    earlyOptions: Options = {};
    /** The property of that name. */
    token: TokenSource;

    private client?: Client;
    private hasHadToken = false;
    private signedPoster?: { of: string; url: string };
    private loading?: { abort: AbortController; visit: Promise<Visit> };
    private trouble?: PathcastError;
    private failure?: PathcastError;
    /** The last thing said of each kind, so that only changes become events. */
    private readonly said = new Map<string, unknown>([["state", this.state]]);

    constructor(private readonly element: HTMLElement & Attributes) {
        this.screen = new Screen(element, () => this.retry());
        this.presence = new Presence(element, {
            changed: () => this.proceed(),
            resized: () => {
                this.screen.measure();
                this.visit?.resize();
                this.update();
            },
            childrenChanged: () => this.visit?.gatherHotspots(),
            leaving: () => this.visit && remember(element, this.visit.portableView()),
        });
        new Gestures(this.screen.input, {
            settings: element,
            moves: () => this.moves(),
            tapped: (clientX, clientY) => void this.tap(clientX, clientY),
            keyed: () => this.visit && this.screen.speak(this.visit.steering.goal),
        });
    }

    /** Loads the scene now, if that has not begun. */
    ready(): Promise<Visit> {
        if (this.failure) return optional(Promise.reject(this.failure));
        if (!this.loading) {
            const abort = new AbortController();
            this.loading = { abort, visit: optional(this.load(abort.signal)) };
            this.update();
        }
        return this.loading.visit;
    }

    /** Acts at once if it can, so that properties reflect the change when the call returns. */
    withVisit<T>(act: (visit: Visit) => Promise<T>): Promise<T> {
        return optional(this.visit ? act(this.visit) : this.ready().then(act));
    }

    restart(): void {
        this.stop(new PathcastError("closed", "the element has begun another scene"));
        this.visit = this.loading = this.trouble = this.failure = undefined;
        this.client = this.signedPoster = undefined;
        this.isLoaded = false;
        this.said.clear();
        this.said.set("state", this.state);
        this.screen.clear();
        // The page may be about to set more attributes.
        queueMicrotask(() => this.proceed());
    }

    /** Starts afresh, with the choices that the visitor had made. */
    retry(): void {
        this.earlyOptions = this.visit?.view.options ?? this.earlyOptions;
        this.restart();
    }

    attributeChanged(name: string): void {
        if (name === "server" || name === "scene" || name === "link") {
            this.restart();
            return;
        }
        if (name === "view" && !this.visit && this.loading) {
            this.restart();
            return;
        }
        if (name === "view") this.visit?.rebase(this.readObject("view"));
        else this.visit?.attributeChanged(name);
        queueMicrotask(() => this.proceed());
    }

    /** A new token also gives what was refused another try. */
    tokenChanged(isNew: boolean): void {
        this.client?.setToken(tokenSourceOf(this.element, this.token));
        if (!isNew) return;
        if (this.visit && !this.failure) this.visit.noteToken();
        else if (this.loading) this.retry();
    }

    readObject(name: string): object {
        try {
            return readObject(name, this.element.getAttribute(name));
        } catch (cause) {
            this.report("attribute", cause);
            return {};
        }
    }

    pick(clientX: number, clientY: number): Promise<Hit | null> {
        const { x, y, width, height } = this.screen.input.getBoundingClientRect();
        const at = [(clientX - x) / width, (clientY - y) / height] as const;
        if (!at.every((share) => share >= 0 && share <= 1)) return Promise.resolve(null);
        return this.withVisit(({ feed }) => feed.pick(at));
    }

    private async tap(clientX: number, clientY: number): Promise<void> {
        // Trouble with the server shows in `state`, so a lost tap needs no report of its own.
        const hit = await this.pick(clientX, clientY).catch(() => undefined);
        if (hit !== undefined) this.emit("pick", { hit, clientX, clientY });
    }

    private moves(): Moves | undefined {
        const steering = this.visit?.steering;
        const isFree = this.element.cameraControls && steering?.isAllowed && !this.failure;
        return isFree ? steering : undefined;
    }

    private proceed(): void {
        const { isPresent, isNear } = this.presence;
        if (isPresent && (isNear || this.element.loading === "eager")) void this.ready();
        this.visit?.feed.run(isPresent);
        this.noteSight();
        this.update();
    }

    private noteSight(): void {
        const { isPresent, isOnScreen } = this.presence;
        this.visit?.setSeen(isPresent && isOnScreen && !document.hidden && !this.failure);
    }

    private server(): URL {
        return new URL(this.element.server || defaultServer(), document.baseURI);
    }

    // One of the server's own stills waits for the token, and keeps it, or it would load again.
    private poster(): string | null {
        const { poster } = this.element;
        if (!poster?.includes("v1/still.") || !tokenSourceOf(this.element, this.token))
            return poster;
        if (this.signedPoster?.of !== poster && this.client?.pass.isReady) {
            const { href } = make("a", { href: poster });
            this.signedPoster = { of: poster, url: this.client.withToken(href) };
        }
        return this.signedPoster?.url ?? null;
    }

    private async load(signal: AbortSignal): Promise<Visit> {
        try {
            await Promise.resolve(); // for the rest of the page's attributes and listeners
            signal.throwIfAborted();
            const token = tokenSourceOf(this.element, this.token);
            const client = (this.client = new Client(this.server(), { token }));
            const view = this.readObject("view");
            const attempt = async (): Promise<Opening> => {
                await client.pass.prepare();
                this.hasHadToken ||= !!client.pass.token;
                this.update();
                this.screen.measure();
                return fetchOpening(client, this.element, view, this.screen.size);
            };
            return this.begin(await persist(attempt, signal, (error) => this.wait(error)));
        } catch (cause) {
            if (signal.aborted) throw signal.reason;
            this.fail(PathcastError.from(cause));
            throw PathcastError.from(cause);
        }
    }

    private wait(error: PathcastError): void {
        const { code, message, retryAfterMs } = error;
        // A browser hides whether a request failed for its origin or for the network.
        const hint = `${message}; if it is running, it may need --allow-origin ${location.origin}`;
        const isOfToken = retryAfterMs !== undefined;
        if (code === "unreachable")
            this.report(code, new PathcastError(code, isOfToken ? message : hint));
        this.trouble = error;
        this.update();
        // Nobody is waiting for an element that has been taken out of the page.
        if (!this.element.isConnected) this.restart();
    }

    private begin(opening: Opening): Visit {
        const visit = new Visit(this.element, this.screen, opening, {
            show: (source) => this.screen.show(source),
            updated: () => this.update(),
            report: (type, cause) => this.report(type, cause),
            failed: (error) => this.fail(error),
            moved: (source) => {
                if (visit !== this.visit) return;
                this.arrange();
                this.emit("camera-change", { source });
            },
        });
        visit.start(recall(this.element));
        if (Object.keys(this.earlyOptions).length > 0)
            void visit.patch({ options: this.earlyOptions });
        this.earlyOptions = {};
        this.visit = visit;
        this.proceed();
        return visit;
    }

    private stop(error: PathcastError): void {
        this.loading?.abort.abort(error);
        this.visit?.end(error);
    }

    private fail(error: PathcastError): void {
        this.failure = error;
        this.stop(error);
        this.update();
        this.report(this.isLoaded ? "render" : "loadfailure", error);
    }

    private report(type: ErrorType, cause: unknown): void {
        const sourceError = PathcastError.from(cause);
        const { code, message } = sourceError;
        const repeats = type === "attribute" || type === "unreachable";
        if (repeats && !this.isNews(message, true)) return;
        if (repeats || type === "loadfailure") console.error(`<pathcast-viewer> ${message}`);
        // The page's listener may well change the element, so it waits until this change is over.
        queueMicrotask(() => this.emit("error", { type, code, message, sourceError }));
    }

    private emit<Name extends keyof EventDetails>(name: Name, detail: EventDetails[Name]): void {
        const bubbles = name === "options-change";
        this.element.dispatchEvent(new CustomEvent(name, { detail, bubbles }));
    }

    private isNews(kind: string, value: unknown): boolean {
        if (this.said.get(kind) === value) return false;
        this.said.set(kind, value);
        return true;
    }

    private arrange(): void {
        if (!this.visit?.feed.shown) return;
        const { steering, scene } = this.visit;
        const lift = SURFACE_LIFT * boundingRadius(scene.bounds);
        this.screen.arrange(
            this.visit.feed.shown,
            steering.leads ? steering.pose : undefined,
            lift,
        );
    }

    private update(): void {
        const { element, screen, visit, failure } = this;
        if (!this.presence.isPresent) return;
        const feed = visit?.feed;
        if (feed?.shown && feed.edits.isShown) visit?.steering.follow(feed.shown.camera);
        this.arrange();

        const unvisited = waitingState(this.trouble?.code, this.loading ? "loading" : "idle");
        const state = (this.state = failure ? "error" : feed ? feedState(feed) : unvisited);
        const progress = this.totalProgress();
        setAttribute(element, "state", state);
        element.toggleAttribute("stale", !!visit?.isStale);
        element.toggleAttribute("finished", !!feed?.isFinished && !visit?.steering.isMoving);
        setAttribute(screen.input, "aria-busy", String(progress < 1 && !failure));
        const alt = element.alt || visit?.scene.product.title || "A 3D model";
        const mayMove = element.cameraControls && (visit?.steering.isAllowed ?? true);
        screen.label(alt, mayMove ? touchActionOf(element) : undefined);
        screen.showPoster(this.poster(), element.loading !== "eager");
        const message = failure
            ? failureMessage(failure, this.hasHadToken)
            : messageFor(state, feed);
        const refined = feed?.edits.isShown ? feed.shown?.progress : 0;
        screen.showStatus(state, message, progress < 1 ? progress : (refined ?? 0));
        if (state === "busy")
            this.nameLimit(feed ? (feed.trouble ?? feed.session?.refusal) : this.trouble);

        this.announce();
    }

    // The visitor can only wait, but the page's author may be able to raise it.
    private nameLimit(refusal?: PathcastError): void {
        if (refusal && this.isNews(refusal.message, true))
            console.warn(`<pathcast-viewer> ${refusal.message}`);
    }

    // A listener may change the element, so each piece of news is worked out just before it is told.
    private announce(): void {
        if (this.isNews("state", this.state)) this.emit("state-change", { state: this.state });
        const optionsChange = this.optionsNews();
        if (optionsChange) this.emit("options-change", optionsChange);
        const totalProgress = this.totalProgress();
        if (totalProgress && this.isNews("progress", totalProgress))
            this.emit("progress", { totalProgress });
        const { visit } = this;
        if (!visit?.feed.shown || this.isLoaded) return;
        this.isLoaded = true;
        this.noteSight();
        this.emit("load", { url: visit.scene.name });
    }

    /** Towards a first picture of the current choices. */
    private totalProgress(): number {
        const feed = this.visit?.feed;
        if (!feed) return this.loading ? PROGRESS.asked : 0;
        return feed.shown && !feed.edits.isStale ? 1 : PROGRESS.described;
    }

    private optionsNews(): EventDetails["options-change"] | undefined {
        if (!this.visit) return undefined;
        const { scene, options, access } = this.visit;
        const isNewProduct = [
            this.isNews("product", scene.product),
            this.isNews("rights", rightsOf(access)),
        ].includes(true);
        if (!this.isNews("options", JSON.stringify(options)) && !isNewProduct) return undefined;
        const choices = this.visit.availableOptions.flatMap(({ name, choices }) =>
            choices.filter(({ selected }) => selected).map((choice) => [name, choice] as const),
        );
        return { options, choices: Object.fromEntries(choices) };
    }
}
