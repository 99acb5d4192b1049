import type { ReactElement, ReactNode } from "preact/compat";

/** A page that is not a room. */
export function Card({ title, children }: { title: string; children: ReactNode }): ReactElement {
    return (
        <main className="lobby">
            <div className="card stack">
                <a className="brand" href="#">
                    <img src="icon.svg" alt="" /> Pathcast Studio
                </a>
                <h1>{title}</h1>
                {children}
            </div>
        </main>
    );
}
