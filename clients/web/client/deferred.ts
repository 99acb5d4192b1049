export interface Deferred<T = void> {
    promise: Promise<T>;
    resolve(value: T): void;
    reject(cause: Error): void;
}

/** Lets a caller ignore a promise whose failure is also reported some other way. */
export function optional<T>(promise: Promise<T>): Promise<T> {
    promise.catch(() => undefined);
    return promise;
}

export function defer<T = void>(): Deferred<T> {
    const deferred = {} as Deferred<T>;
    deferred.promise = optional(
        new Promise((resolve, reject) => Object.assign(deferred, { resolve, reject })),
    );
    return deferred;
}
