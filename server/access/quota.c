#include "access/quota.h"

#include <math.h>
#include <pthread.h>
#include <search.h>
#include <string.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/log.h"
#include "store/hash.h"

enum { DAY_S = 24 * 3600, ACCOUNT_LIMIT = 1 << 17, MIB = 1024 };

// A carrier puts hundreds of shoppers behind one address, and a shop may give them all one token.
static const struct rule {
    const char *what;
    uint32_t unit; // amounts in one of `what`
    bool is_spent;
    uint32_t per_address, per_token;
    const char *option; // less "-per-address"
} rules[QUOTA_KIND_COUNT] = {
    [QUOTA_CONNECTIONS] = {"connections", 1, false, 4096, 0, "connections"},
    [QUOTA_SESSIONS] = {"sessions at once", 1, false, 1024, 2048, "sessions"},
    [QUOTA_STILLS] = {"stills waiting", 1, false, 1024, 2048, "stills"},
    [QUOTA_WAITING] = {"requests waiting", 1, false, 1024, 2048},
    [QUOTA_ARRIVING_KIB] = {"MiB of bodies arriving", MIB, false, 128 * MIB, 0},
    [QUOTA_UPLOADS] = {"uploads at once", 1, false, 64, 0, "uploads"},
    [QUOTA_ROOMS] = {"new rooms a day", 1, true, 64, 0, "rooms"},
};

struct key {
    struct address address; // zero for a token
    uint64_t token;         // zero for an address
    uint64_t kind;
};

// Exists while its level is above zero.
struct account {
    struct key key; // first, for the tree
    double level, updated_s;
    TAILQ_ENTRY(account) link; // if its kind is spent
};

struct quotas {
    struct quota_limits limits;
    pthread_mutex_t lock;
    void *tree;
    TAILQ_HEAD(, account) spent; // the longest unused first
    size_t count;
};

struct quota_limits quota_defaults(void)
{
    struct quota_limits limits;
    for (int kind = 0; kind < QUOTA_KIND_COUNT; kind++) {
        limits.per_address[kind] = rules[kind].per_address;
        limits.per_token[kind] = rules[kind].per_token;
    }
    return limits;
}

struct quotas *quotas_create(const struct quota_limits *limits, struct error *err)
{
    struct quotas *quotas;
    if (!allocate(quotas, 1, err))
        return NULL;
    quotas->limits = *limits;
    pthread_mutex_init(&quotas->lock, NULL);
    TAILQ_INIT(&quotas->spent);
    return quotas;
}

void quotas_destroy(struct quotas *quotas)
{
    if (!quotas)
        return;
    tdestroy(quotas->tree, free);
    pthread_mutex_destroy(&quotas->lock);
    free(quotas);
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct key));
}

static uint32_t limit_of(const struct quotas *quotas, struct key key)
{
    return (key.token ? quotas->limits.per_token : quotas->limits.per_address)[key.kind];
}

static double level_of(const struct quotas *quotas, const struct account *account, double now_s)
{
    if (!rules[account->key.kind].is_spent)
        return account->level;
    double days = fmax(now_s - account->updated_s, 0) / DAY_S;
    return fmax(account->level - days * limit_of(quotas, account->key), 0);
}

static void close_account(struct quotas *quotas, struct account *account)
{
    if (rules[account->key.kind].is_spent)
        TAILQ_REMOVE(&quotas->spent, account, link);
    tdelete(account, &quotas->tree, compare_keys);
    quotas->count--;
    free(account);
}

// What is held is bounded by the server's other limits. What was spent is forgotten early, rather
// than let a great many addresses fill the table and keep newcomers out.
static void forget_old(struct quotas *quotas, double now_s)
{
    for (struct account *oldest; (oldest = TAILQ_FIRST(&quotas->spent));) {
        if (quotas->count < ACCOUNT_LIMIT && level_of(quotas, oldest, now_s) > 0)
            return;
        close_account(quotas, oldest);
    }
}

static struct account *find_account(struct quotas *quotas, struct key key)
{
    struct account **found = tfind(&key, &quotas->tree, compare_keys);
    return found ? *found : NULL;
}

static struct account *open_account(struct quotas *quotas, struct key key, struct error *err)
{
    struct account *account;
    if (!allocate(account, 1, err))
        return NULL;
    account->key = key;
    if (!tsearch(account, &quotas->tree, compare_keys)) {
        error_set(err, ERROR_INTERNAL, "out of memory");
        free(account);
        return NULL;
    }
    if (rules[key.kind].is_spent)
        TAILQ_INSERT_TAIL(&quotas->spent, account, link);
    quotas->count++;
    return account;
}

static bool refuse(const struct quotas *quotas, struct key key, struct error *err)
{
    const struct rule *rule = &rules[key.kind];
    const char *holder = key.token ? "token" : "address";
    uint32_t limit = limit_of(quotas, key) / rule->unit;
    if (!rule->option)
        return fail_as(err, ERROR_BUSY, "one %s may have %u %s", holder, limit, rule->what);
    return fail_as(err, ERROR_BUSY, "one %s may have %u %s (--%s-per-%s)", holder, limit,
                   rule->what, rule->option, holder);
}

static bool charge(struct quotas *quotas, struct key key, double amount, double now_s,
                   struct error *err)
{
    if (limit_of(quotas, key) == 0 || amount == 0)
        return true;
    struct account *account = find_account(quotas, key);
    double level = amount + (account ? level_of(quotas, account, now_s) : 0);
    if (level > limit_of(quotas, key))
        return refuse(quotas, key, err);
    if (!account && !(account = open_account(quotas, key, err)))
        return false;
    account->level = level;
    account->updated_s = now_s;
    if (rules[key.kind].is_spent) {
        TAILQ_REMOVE(&quotas->spent, account, link);
        TAILQ_INSERT_TAIL(&quotas->spent, account, link);
    }
    return true;
}

static void refund(struct quotas *quotas, struct key key, double amount)
{
    struct account *account = find_account(quotas, key);
    if (account && (account->level -= amount) <= 0)
        close_account(quotas, account);
}

static struct key address_key(const struct quota_client *client, enum quota_kind kind)
{
    return (struct key){address_group(client->address), .kind = kind};
}

static struct key token_key(const struct quota_client *client, enum quota_kind kind)
{
    return (struct key){.token = client->token, .kind = kind};
}

static void report(const struct quota_client *client, const struct error *err)
{
    char address[ADDRESS_TEXT_BYTES];
    address_print(address, client->address);
    log_warning_with("quota.refused", LOG_FIELDS(LOG_TEXT("address", address)), "%s is refused: %s",
                     address, err->message);
}

bool quota_take_at(const struct quota_client *client, enum quota_kind kind, uint64_t amount,
                   double now_s, struct error *err)
{
    struct quotas *quotas = client->quotas;
    if (!quotas)
        return true;
    pthread_mutex_lock(&quotas->lock);
    forget_old(quotas, now_s);
    bool ok = charge(quotas, address_key(client, kind), (double)amount, now_s, err);
    if (ok && client->token
        && !(ok = charge(quotas, token_key(client, kind), (double)amount, now_s, err)))
        refund(quotas, address_key(client, kind), (double)amount);
    pthread_mutex_unlock(&quotas->lock);
    if (!ok)
        report(client, err);
    return ok;
}

bool quota_take(const struct quota_client *client, enum quota_kind kind, uint64_t amount,
                struct error *err)
{
    return quota_take_at(client, kind, amount, clock_now_s(), err);
}

void quota_return(const struct quota_client *client, enum quota_kind kind, uint64_t amount)
{
    struct quotas *quotas = client->quotas;
    if (!quotas)
        return;
    pthread_mutex_lock(&quotas->lock);
    refund(quotas, address_key(client, kind), (double)amount);
    if (client->token)
        refund(quotas, token_key(client, kind), (double)amount);
    pthread_mutex_unlock(&quotas->lock);
}

uint16_t quota_owner(const struct quota_client *client)
{
    struct address group = address_group(client->address);
    uint64_t hash = hash_number(hash_bytes((struct bytes){group.bytes, sizeof group.bytes}));
    return client->quotas ? (uint16_t)(1 + hash % UINT16_MAX) : 0;
}

size_t quotas_count(struct quotas *quotas)
{
    pthread_mutex_lock(&quotas->lock);
    size_t count = quotas->count;
    pthread_mutex_unlock(&quotas->lock);
    return count;
}
