import { PathcastError, type Access, type Client } from "@pathcast/viewer/client";
import { useEffect, useState } from "preact/compat";

/** What the tab may do outside any room. It has neither field until the server has answered. */
export function useAccess(client: Client): { access?: Access; fault?: PathcastError } {
    const [result, setResult] = useState<ReturnType<typeof useAccess>>({});
    useEffect(() => {
        client.access().then(
            (access) => setResult({ access }),
            (cause: unknown) => setResult({ fault: PathcastError.from(cause) }),
        );
    }, [client]);
    return result;
}
