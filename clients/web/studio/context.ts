import { createContext, useContext, useSyncExternalStore } from "preact/compat";

import type { Studio } from "./studio";

export const StudioContext = createContext<Studio | undefined>(undefined);

/** The studio, to act on. Reading from it does not make a component follow changes. */
export function useStudio(): Studio {
    return useContext(StudioContext) as Studio;
}

/**
 * A value of the studio, such as `(s) => s.view.materials`, rendering again when it changes.
 * `read` must not build a new object. Parts of the view and the state that an edit leaves alone
 * keep their identity.
 */
export function useWatch<T>(read: (studio: Studio) => T): T {
    const studio = useStudio();
    return useSyncExternalStore(studio.subscribe, () => read(studio));
}
