# Bundles the web client and appends its files to `embedded`.
find_program(esbuild esbuild REQUIRED)
set(shop ${PROJECT_SOURCE_DIR}/clients/web/shop)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS clients/web/*.ts clients/web/*.css)

set(bundles ${embed_root}/web/shop.js ${embed_root}/web/shop.css)
add_custom_command(OUTPUT ${bundles} DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
    COMMAND ${esbuild} shop=${shop}/main.ts shop=${shop}/shop.css --bundle --minify
            --format=esm --target=chrome105,firefox110,safari15.4 --log-level=warning
            --outdir=${embed_root}/web
    VERBATIM)
list(APPEND embedded ${bundles})

foreach(name index.html icon.svg)
    configure_file(${shop}/${name} ${embed_root}/web/${name} COPYONLY)
    list(APPEND embedded ${embed_root}/web/${name})
endforeach()

set(element ${embed_root}/web/pathcast.js)
add_custom_command(OUTPUT ${element} DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
    COMMAND ${esbuild} ${PROJECT_SOURCE_DIR}/clients/web/element/index.ts --bundle --minify
            --format=esm --target=chrome105,firefox110,safari15.4 --log-level=warning
            --outfile=${element}
    VERBATIM)
list(APPEND embedded ${element})
